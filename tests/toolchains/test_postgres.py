import pytest

from tests.toolchains.support import in_image, on_host

pytestmark = pytest.mark.process


@pytest.fixture(params=[on_host, in_image])
def postgres(request):
    return request.param("postgres")


def ask(environment, variables, query):
    done = environment.run(["psql", "-XAt", "-c", query], env=variables)
    assert done.ok, done.describe()
    return done.stdout.decode().strip()


@pytest.mark.toolchain
def test_places_share_a_server_but_not_a_database(postgres, session):
    with session.environment(postgres) as first:
        kept = first.postgres()
        with session.environment(postgres) as second:
            dropped = second.postgres()
            assert dropped["PGHOST"] == kept["PGHOST"]
            ask(second, dropped, "CREATE TABLE 運賃 ()")
            assert ask(second, dropped, "SELECT to_regclass('運賃')") == '"運賃"'
            assert ask(first, kept, "SELECT to_regclass('運賃')") == ""
        databases = ask(first, kept, "SELECT datname FROM pg_database").split()
        assert kept["PGDATABASE"] in databases
        assert dropped["PGDATABASE"] not in databases
        assert ask(first, kept, "SHOW listen_addresses") == ""


def test_the_users_own_database_settings_are_ignored(session, monkeypatch):
    monkeypatch.setenv("PGSERVICE", "production")
    monkeypatch.setenv("PGOPTIONS", "-c default_transaction_read_only=on")
    with session.environment(on_host("postgres")) as environment:
        assert ask(environment, environment.postgres(), "SHOW transaction_read_only") == "off"
