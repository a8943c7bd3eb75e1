import secrets
import time

from lodlink import Document, Lodlink
from tests.serving import running_server


def is_on_disk(folder, text):
    try:
        return any(text.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    except FileNotFoundError:
        return True


def test_an_idle_server_lets_a_deleted_text_leave_the_disk(tmp_path):
    text = secrets.token_urlsafe(30)
    with Lodlink(tmp_path) as service:
        service.keep(Document(text, id="note"))
    with running_server(tmp_path), Lodlink(tmp_path) as service:
        assert is_on_disk(tmp_path, text)
        service.delete("note")
        deadline = time.monotonic() + 60
        while is_on_disk(tmp_path, text) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not is_on_disk(tmp_path, text)
