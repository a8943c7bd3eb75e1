import zipfile

import pytest

from lodlink.core.errors import InputError
from tests.documents.documents import read_documents

ITEM = "<item><title>Boeing posts loss</title></item>"
MAIL = "From: Jo <jo@example.org>\nSubject: Siemens\nMIME-Version: 1.0\n\nQW5nZWxhIE1lcmtlbA==\n"
STRUCTURED = [
    (f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>{ITEM}</channel></rss>', "feed"),
    (f'\ufeff\n<rss version="2.0"><channel>{ITEM}', "feed"),
    ('<!-- made by hand -->\n<feed xmlns="http://www.w3.org/2005/Atom"><title>N</title></feed>', "feed"),
    (f'<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel/>{ITEM}</rdf:RDF>', "feed"),
    ('<?xml version="1.0"?>\n<!DOCTYPE TEI [<!ENTITY a "b">]>\n<TEI><p>Oslo</p></TEI>', "XML"),
    ('<?xml version="1.0"?><article><front>Oslo</front></article>', "XML"),
    ("<notes>\n <note>Oslo</note>\n</notes>\n", "XML"),
    ('<doc id="1">\nOslo\n</doc>\n<doc id="2">\nBergen\n</doc>\n', "XML"),
    ("<items>" + ITEM * 3000 + "</items>", "XML"),
    (MAIL, "e-mail"),
    (MAIL.replace("\n", "\r\n"), "e-mail"),
    ("Received: from a.example.org (a [192.0.2.1])\n\tby b.example.org\nSubject: Oslo\n\nHello", "e-mail"),
    ("Subject: Oslo\nFrom: jo@example.org\n\nHello", "e-mail"),
    ("From jo@example.org Tue Dec  1 10:00:00 2026\n" + MAIL, "mailbox"),
    (r"{\rtf1\ansi Oslo}", "RTF"),
    ("BEGIN:VCALENDAR\r\nVERSION:2.0\r\n", "calendar"),
    ("BEGIN:VCARD\nFN:Jo\n", "contact"),
    ("1\n00:00:01,000 --> 00:00:02,000\nOslo\n", "subtitles"),
    ("% draft\n\\documentclass{article}", "LaTeX"),
]


@pytest.mark.parametrize(("content", "kind"), STRUCTURED, ids=range(len(STRUCTURED)))
def test_a_structured_file_is_refused_under_any_name_unless_it_is_declared_text(documents, content, kind):
    for name in ("standard input", "saved.txt", "saved.dat", "saved.xml"):
        with pytest.raises(InputError, match=f"{kind}.*is not read.*--input-format text"):
            documents(content, name)
    assert [d.text for d in documents(content, format="text")] == [content.removeprefix("\ufeff")]


@pytest.mark.parametrize(
    "text",
    [
        "Subject: Angela Merkel\n\nShe visited Paris.",
        "From: the editor\nTo: all staff\nSubject: Oslo\nDate: 1 May\n\nWrite to jo@example.org.",
        "From Oslo to Bergen at 10:30\nNote: bring a coat",
        "Received: a parcel\nContent: books",
        "<3 Berlin",
        "<Anna> Off to Oslo\n<Bob> <3\n" * 3000,
        "<sarcasm>Great</sarcasm> said Merkel",
        "<b>Oslo</b> and <b>Bergen</b>",
        "<unk> visited <unk>",
        "<?xml is how such files begin",
        "<jo@example.org> wrote from Oslo",
        "BEGIN: a story of Oslo",
        "Hello, message\nfrom Oslo, Norway",
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("name", ["standard input", "note.txt"])
def test_prose_that_resembles_one_is_read(documents, text, name):
    assert [document.text for document in documents(text, name)] == [text]


@pytest.mark.parametrize("page", ['<?xml version="1.0"?><html><p>Oslo</p></html>', "<div><p>Oslo</p></div>"])
def test_xhtml_and_a_part_of_a_page_are_html(documents, page):
    assert [document.text for document in documents(page)] == ["Oslo"]


def test_markdown_may_begin_and_end_with_html(documents):
    text = '<p align="center">Oslo</p>\n\n# Bergen\n\n<br/>'
    assert [document.text for document in documents(text, "README.md")] == [text]


def test_the_name_alone_can_tell(documents):
    with pytest.raises(InputError, match="e-mail"):
        documents("Subject: Oslo\n\nHello", "short.eml")


def test_an_office_file_is_named_as_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
    with pytest.raises(InputError, match="office document"):
        list(read_documents(tmp_path / "a.docx"))


def test_what_a_folder_leaves_out_is_named_or_counted(tmp_path, caplog):
    for name in ("a.txt", ".hidden.txt", "b.eml", "feed.rss"):
        (tmp_path / name).write_text("Oslo")
    (tmp_path / "linked").symlink_to(tmp_path)
    assert len(list(read_documents(tmp_path))) == 1
    assert "'b.eml', 'feed.rss', 'linked', '.hidden.txt'." in caplog.text
    for number in range(6):
        (tmp_path / f"{number}.jpg").touch()
    list(read_documents(tmp_path))
    assert "and 5 more." in caplog.text
