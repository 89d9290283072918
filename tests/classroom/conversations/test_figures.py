import base64
import io
import struct
import zipfile

import pytest

from grader.submission.figures import figure_in
from grader.submission.uploads import File
from tests.support.notebooks import PIXEL
from tests.support.talking import BROKEN, Talk

PNG = base64.b64decode(PIXEL)
JPEG = b"\xff\xd8\xff\xe0\0\4ab\xff\xff\xc2\0\x0b\x08\0\2\0\3"


@pytest.mark.parametrize(
    ("name", "content", "outcome"),
    [
        ("a.png", JPEG, "image/jpeg"),
        ("plot", b"GIF89a\1\0\1\0", "image/gif"),
        ("a.png", PNG[:16] + struct.pack(">II", 30_000, 30_000), "million pixels"),
        ("a.png", PNG[:18], "damaged"),
        ("a.jpg", b"\xff\xd8" + b"\xff" * 10_000, "damaged"),
        ("a.pdf", b"<html>%PDF-", "no PDF"),
        ("a.svg", b"<svg/>", "Only PNG"),
    ],
)
def test_a_figure_is_told_by_its_bytes(name, content, outcome):
    figure = figure_in(File(name, content))
    assert outcome in (figure.media_type or figure.why_not)


def test_only_images_and_pdfs_are_shown_in_place(site):
    files = {"base.py": BROKEN, "r.pdf": "%PDF-1.4", "a.svg": "<svg/>", "b.png": "<script>"}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in (files | {f"plots/{n}.png": PNG for n in range(20)}).items():
            archive.writestr(name, content)
    talk = Talk(site, {"work.zip": packed.getvalue()})
    page = talk.student.get(talk.page)
    assert (page.text.count("<iframe"), page.text.count("<img")) == (1, 17)
    assert "3 more images" in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]

    def get(path):
        return talk.student.get(f"{talk.page}/{path}")

    pdf, image = get("figures/2"), get("figures/5")
    assert pdf.headers["content-type"] == "application/pdf" and image.content == PNG
    assert pdf.headers["content-security-policy"] == "default-src 'none'; frame-ancestors 'self'"
    assert [get(f"figures/{number}").status_code for number in (1, 3, 4, 25)] == [404] * 4
    download = get("contents/3?unnamed=true").headers
    assert download["content-disposition"] == "attachment; filename*=UTF-8''file-3.svg"
    assert download["content-type"] == "application/octet-stream"
