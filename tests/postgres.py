"""A throw-away PostgreSQL server on loopback, and a project that builds in it."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2

from churn_bandit.warehouse.postgres import Query, create_table
from tests.harness import Project

USER, PASSWORD = "analyst", "p@ss w:rd/#%&\\'é"


def binaries():
    """The folder that holds initdb, or None. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


@contextmanager
def running_server():
    """Yields a function that connects as the superuser. Its defaults are deliberately awkward."""
    owner = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        if owner:
            shutil.chown(folder, owner)

        def call(program, *arguments):
            command = [binaries() / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=owner, cwd=folder, stdout=subprocess.DEVNULL)

        def connect(dbname="postgres"):
            connection = psycopg2.connect(host=folder, port=port, user="postgres", dbname=dbname)
            connection.autocommit = True
            return connection

        call(
            *("initdb", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync"),
            *("--auth-local=trust", "--auth-host=scram-sha-256"),
        )
        options = (
            f"-p {port} -k {folder} -h 127.0.0.1 -c fsync=off -c timezone=Pacific/Chatham "
            "-c datestyle=SQL,DMY -c extra_float_digits=0"
        )
        call("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        try:
            with closing(connect()) as connection:
                connection.cursor().execute(f"create role {USER} login password %s", [PASSWORD])
            yield connect
        finally:
            call("pg_ctl", "stop", "--mode", "immediate")


class PostgresProject(Project):
    """Builds in a fresh database, as a user who is no superuser."""

    target, schema = "postgres", "public"

    def __init__(self, folder, server, template="template1"):
        super().__init__(folder)
        self.server, self.database = server, "warehouse"
        with closing(server()) as connection:
            self.port = connection.info.port
            connection.cursor().execute(f"drop database if exists {self.database} with (force)")
            connection.cursor().execute(
                f"create database {self.database} owner {USER} template {template}"
            )

    def copy(self, folder):
        other = PostgresProject(folder, self.server, template=self.database)
        other.inputs = dict(self.inputs)
        return other

    def keep_as_template(self):
        with closing(self.server()) as connection:
            connection.cursor().execute(f"alter database {self.database} rename to built")
        self.database = "built"

    @property
    def environment(self):
        return {
            "PGHOST": "127.0.0.1",
            "PGPORT": str(self.port),
            "PGUSER": USER,
            "PGPASSWORD": PASSWORD,
            "PGDATABASE": self.database,
        }

    @contextmanager
    def connect(self):
        login = {"user": USER, "password": PASSWORD, "dbname": self.database}
        with closing(psycopg2.connect(host="127.0.0.1", port=self.port, **login)) as connection:
            yield connection
            connection.commit()

    def write(self, name, frame):
        self.execute(f"create schema if not exists raw; drop table if exists raw.{name}")
        with self.connect() as connection:
            create_table(connection, f"raw.{name}", frame)

    def execute(self, sql):
        with self.connect() as connection:
            connection.cursor().execute(sql)

    def query(self, sql):
        with self.connect() as connection:
            return Query(connection, sql).df()
