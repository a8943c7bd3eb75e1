from concurrent.futures import ThreadPoolExecutor

from lodlink.kb.store.owner_token import ensure_token, read_token


def test_first_uses_at_the_same_time_get_one_token(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        tokens = set(threads.map(ensure_token, [tmp_path / "kb"] * 8))
    assert tokens == {read_token(tmp_path / "kb")}
