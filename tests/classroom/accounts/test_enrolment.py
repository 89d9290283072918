def test_a_roster_changes_nothing_until_it_is_imported(site):
    staff, known = site.instructor, site.new_client("ta")
    roster = f"Email,Name\nenrolled@example.edu,New\n{known.email.upper()},Renamed\n"

    def preview():
        return staff.post("/api/v1/roster/preview", files={"file": roster.encode()}).json()

    first = preview()
    assert first["changes"] == {"enrolled@example.edu": "new", known.email: "updated"}
    assert preview() == first
    assert staff.post("/api/v1/roster", json=first).json() == first["changes"]
    assert set(preview()["changes"].values()) == {"unchanged"}
    assert known.get("/api/v1/me").json().items() >= {"name": "Renamed", "role": "ta"}.items()
