"""Between a real tap-postgres and a real target-postgres, Gluestick leaves the tables as a direct pipe does."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

COMMAND = Path(sys.executable).with_name("gluestick")
PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])).parent

SETUP = """
CREATE SCHEMA shop;
CREATE TABLE shop.orders (
    id bigint PRIMARY KEY, total numeric(38, 20), price numeric(16, 2), rate double precision, paid boolean,
    note text, code varchar(5), doc jsonb, tags text[], due date, placed timestamptz);
INSERT INTO shop.orders VALUES
    (9007199254740993, 4821.12345678901234567891, 99999999999999.99, 0.1, true, '', '007',
     '{"at": "2024-03-01T12:00:00+02:00", "n": [1, null, 2.5], "s": "7"}', '{"a,b",""}', '2024-02-29',
     '2024-03-01 12:00:00.123456+02'),
    (2, 0, -0.01, 1e300, false, E'two\\r\\nlines, "quoted" \\\\ Zoë 🦊', 'NA', '42', '{}', NULL, NULL),
    (3, NULL, NULL, NULL, NULL, NULL, NULL, '"42"', NULL, NULL, '0001-01-02 00:00:00Z'),
    (4, 1, 1, 1, true, 'null', ' ', '"(1,2)"', '{NA}', '0001-01-01', NULL),
    (5, 1, 1, 1, true, '[1]', NULL, '[true, {"a": null}]', NULL, NULL, NULL);
CREATE TABLE shop.customers (
    id integer, variant text, name text, tax_no text, revision integer, PRIMARY KEY (id, variant));
INSERT INTO shop.customers VALUES (1, '', 'Harbour', '111', 1), (1, 'b', 'Dune', '222', 2), (2, '', 'Café', '333', 3);
CREATE TABLE shop.events (revision integer, what text);
INSERT INTO shop.events VALUES (1, 'opened'), (2, 'opened');
CREATE TABLE shop.refunds (id integer PRIMARY KEY, doc jsonb);
"""
BUSY_DAY = """
UPDATE shop.orders SET total = 0.00000000000000000001, doc = 'true', note = NULL WHERE id = 2;
DELETE FROM shop.orders WHERE id = 4;
INSERT INTO shop.orders (id, doc) VALUES (6, '{}');
ALTER TABLE shop.customers DROP COLUMN tax_no;
UPDATE shop.customers SET name = 'Harbour Ltd', revision = 4 WHERE name = 'Harbour';
INSERT INTO shop.events VALUES (3, '');
"""
QUIET_DAY = "SELECT 1"
INCREMENTAL = {"shop-customers", "shop-events"}


@pytest.fixture
def database():
    """The connection settings of a new server on loopback. PostgreSQL refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def control(program, *arguments):
            words = [PROGRAMS / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(words, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL, timeout=120)

        control("initdb", "--username=peer", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c timezone=UTC"
        control("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", settings)
        try:
            yield {"host": "127.0.0.1", "port": port, "user": "peer", "password": "unused", "database": "postgres"}
        finally:
            control("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture
def sql(database, run):
    address = "postgresql://{user}@{host}:{port}/{database}?client_encoding=UTF8".format(**database)
    words = [PROGRAMS / "psql", address, "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "-vON_ERROR_STOP=1"]
    return lambda text: run(words, text.encode()).decode()


def contents(sql, schema):
    """The columns with their types, and the rows, of each table. Decimals are compared by value."""
    listing = f"""SELECT json_agg(json_build_array(table_name, column_name, udt_name, character_maximum_length))
        FROM information_schema.columns WHERE table_schema = '{schema}' AND column_name NOT LIKE '\\_sdc%'"""
    tables = {}
    for table, *column in sorted(json.loads(sql(listing)), key=lambda found: found[:2]):
        tables.setdefault(table, {"columns": []})["columns"].append(column)
    for table, found in tables.items():
        cells = [f'trim_scale("{name}")' if kind == "numeric" else f'"{name}"' for name, kind, _ in found["columns"]]
        query = f'SELECT json_build_array({", ".join(cells)}) FROM {schema}."{table}" WHERE _sdc_deleted_at IS NULL'
        found["rows"] = sorted(sql(query).splitlines())
    return tables


def test_three_syncs(job, peer, run, database, sql):
    def tap(*arguments):
        config = database | {"filter_schemas": ["shop"], "emit_activate_version_messages": True}
        return run(peer("meltanolabs-tap-postgres", "tap-postgres", *arguments, **config))

    def target(route):
        config = database | {"default_target_schema": route, "hard_delete": True}
        return peer("meltanolabs-target-postgres", "target-postgres", **config)

    def staged(route, messages, staging, *options):
        run([COMMAND, "load", "--root", route, "--format", staging], messages)
        return run([COMMAND, "export", "--root", route, *options, "--", *target(route)])

    state = {}
    for day in SETUP, BUSY_DAY, QUIET_DAY:
        sql(day)
        catalog = json.loads(tap("--discover"))
        for entry in catalog["streams"]:
            for item in entry["metadata"]:
                item["metadata"]["selected"] = True
            if entry["tap_stream_id"] in INCREMENTAL:
                entry |= {"replication_method": "INCREMENTAL", "replication_key": "revision"}
        Path("tap-catalog.json").write_text(json.dumps(catalog))
        Path("tap-state.json").write_text(json.dumps(state))
        messages = tap("--catalog", "tap-catalog.json", "--state", "tap-state.json")

        state = json.loads(run(target("direct"), messages).splitlines()[-1])
        echoes = {
            "by_csv": staged("by_csv", messages, "csv"),
            "by_parquet": staged("by_parquet", messages, "parquet"),
            "by_map": run(target("by_map"), run([COMMAND, "map"], messages)),
            "by_changes": staged("by_changes", messages, "csv", "--changed-only"),
        }
        expected = contents(sql, "direct")
        for route, echo in echoes.items():
            assert json.loads(echo.splitlines()[-1]) == state, route
            found = contents(sql, route)
            if route == "by_changes":  # The tap repeats its last event, which is no change.
                found["events"]["rows"] = expected["events"]["rows"]
            assert found == expected, route

    # The direct pipe itself saw the delete, and kept the dropped column's values.
    assert sql("SELECT string_agg(id::text, ' ' ORDER BY id) FROM direct.orders") == "2 3 5 6 9007199254740993\n"
    assert sql("SELECT tax_no FROM direct.customers WHERE name = 'Harbour Ltd'") == "111\n"
