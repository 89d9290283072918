"""The headers that are understood. Any other column can be chosen in the preview."""

import re
import unicodedata

# Each in lower case, with only its letters and no accents. An earlier one is preferred.
_SPELLINGS = {
    "email": """email emailaddress mail studentemail studentemailaddress emailadresse mailadresse
        adressedecourriel courriel correo correoelectronico direcciondecorreo""",
    "login": """sisloginid username login loginid netid benutzername anmeldename nomdutilisateur
        nombredeusuario""",
    "name": """fullname studentname name student displayname vollstandigername nomcomplet
        nombrecompleto nomecompleto imieinazwisko nom nombre nome naam namn navn""",
    "first": """firstname givenname givennames forename first studentfirstname vorname prenom
        voornaam imie fornamn fornavn etunimi имя""",
    "last": """lastname surname familyname last studentlastname nachname familienname nomdefamille
        apellido apellidos cognome sobrenome achternaam nazwisko efternamn efternavn etternavn
        sukunimi фамилия""",
    "section": "section sections group groups gruppe gruppen groupe groupes grupo grupos",
    "student_id": """sisuserid studentid orgdefinedid idnumber sid studentnumber studentno studentnr
        studentidnumber matriculationnumber matrikelnummer idnummer numerodidentification
        numeroetudiant numerodeid matricola matricula studentnummer id""",
}
_OF_SOMEONE_ELSE = re.compile(
    r"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:parent|guardian|advis[eo]r|instructor|teacher|tutor|mentor|"
    r"supervisor|emergency|partner|ta\W*email)"
)


def spelling(header: str) -> str:
    letters = unicodedata.normalize("NFKD", header[:80].replace("#", "number").casefold())
    return "".join(filter(str.isalpha, letters))


def named_columns(row: list[str]) -> dict[str, int]:
    """The columns that a row would name if it were the header."""
    headers = [spelling(cell) if "@" not in cell else "" for cell in row]
    wanted = {field: spellings.split() for field, spellings in _SPELLINGS.items()}
    if "sisloginid" in headers or {"student", "id", "sisuserid"} <= set(headers):
        # In Canvas, ID is its own number for the person and not the school's.
        wanted |= {"canvas_id": ["id"], "student_id": ["sisuserid"]}
    wanted["email"] += [
        each
        for each, cell in zip(headers, row, strict=True)
        if "email" in each and not is_of_another(cell)
    ]
    return {
        field: headers.index(present)
        for field, spellings in wanted.items()
        if (present := next((each for each in spellings if each in headers), ""))
    }


def is_known_for_addresses(header: str) -> bool:
    return spelling(header) in _SPELLINGS["email"].split()


def is_of_another(header: str) -> bool:
    return bool(_OF_SOMEONE_ELSE.search(header[:80]))
