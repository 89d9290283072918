import io
import zipfile

from grader.submission.uploads import File


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def files_of(named):
    return [File(name, as_bytes(content)) for name, content in named.items()]


def zipped(named, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in named.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_tree(folder, named):
    for name, content in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder
