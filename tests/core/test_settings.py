import pytest

from kcopilot.core.errors import UserError
from kcopilot.core.prices import Price, Usage, price_of
from kcopilot.core.settings import load_settings


@pytest.fixture(autouse=True)
def user_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/kcopilot").mkdir(parents=True)
    return tmp_path / "config/kcopilot/kcopilot.toml"


def test_flags_beat_the_environment_which_beats_the_files(tmp_path, user_file, monkeypatch):
    user_file.write_text("steps = 1\nbudget = 1\ntimeout = 1\nmax_tokens = 1\n")
    (tmp_path / "kcopilot.toml").write_text("steps = 2\nbudget = 2\ntimeout = 2\n")
    monkeypatch.setenv("KCOPILOT_STEPS", "3")
    monkeypatch.setenv("KCOPILOT_BUDGET", "3")
    settings = load_settings(steps=4, budget=None)
    assert (settings.steps, settings.budget, settings.timeout, settings.max_tokens) == (4, 3, 2, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_reads_files_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "kcopilot.toml").write_bytes('# réglages\r\nmax-cost = 2\r\ndb = "é.db"\r\n'.encode(encoding))
    settings = load_settings()
    assert (settings.max_cost, settings.db) == (2, tmp_path / "é.db")


def test_a_database_named_in_a_file_is_relative_to_that_file(user_file):
    user_file.write_text('db = "mine.db"')
    assert load_settings().db == user_file.parent / "mine.db"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = ", "not valid TOML"),
        ("budjet = 3", "Did you mean budget"),
        ("steps = 0", "steps is not valid.*in kcopilot.toml"),
        ("max_cost = nan", "max_cost is not valid"),
        ('target = "TPU"', "one of H100"),
        ("prices.m = { input = 1 }", "prices.m.output"),
        ("sizes.n = 2026-01-01", "sizes.n"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "kcopilot.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_settings()


def test_a_bad_value_names_where_it_came_from(monkeypatch):
    with pytest.raises(UserError, match="Correct --max-cost"):
        load_settings(max_cost=-1)
    monkeypatch.setenv("KCOPILOT_STEPS", "many")
    with pytest.raises(UserError, match="Correct KCOPILOT_STEPS"):
        load_settings()


@pytest.mark.parametrize(
    "url", ["127.0.0.1:80", "http://me:secret@127.0.0.1", "http://127.0.0.1/?key=secret"]
)
def test_a_base_url_that_is_malformed_or_holds_a_secret_is_refused_unquoted(url):
    with pytest.raises(UserError, match="base_url") as caught:
        load_settings(base_url=url)
    assert "secret" not in str(caught.value)


def test_prices():
    own = {"local": Price(input=1, output=10, cache_read=0.1)}
    usage = Usage(input=1_000_000, output=100_000, cache_write=1_000_000, cache_read=1_000_000)
    assert price_of("local", own).cost(usage) == pytest.approx(1 + 1 + 1.25 + 0.1)
    assert price_of("claude-haiku-4-5-20251001", own) == price_of("claude-haiku-4-5", {}) is not None
    assert price_of("claude-haiku-4-50", own) is None
