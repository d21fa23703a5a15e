"""A throwaway server of MySQL itself, for `make test-mysql`."""

import subprocess

import pymysql

from tests.support.mariadb import MariaDB
from tests.support.programs import is_listening, wait_until
from webie.store import open_store
from webie.store.migrations import VERSION_TABLE, known_versions
from webie.store.schema import metadata

# An emulator has no asynchronous I/O, and nothing here has to survive a crash of the machine.
QUICK = "--innodb-use-native-aio=0 --performance-schema=0 --mysqlx=0 --skip-log-bin --innodb-flush-log-at-trx-commit=0"


class MySQL(MariaDB):
    def __init__(self, folder, program):
        super().__init__(folder)
        self.command = [program, *self.common, *QUICK.split()]

    def __enter__(self):
        subprocess.run([*self.command, "--initialize-insecure"], check=True, capture_output=True)
        self.start()
        return self

    def start(self):
        self.process = subprocess.Popen([*self.command, *self.options], stderr=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port), 300)

    def empty_store(self):
        """Always the same database, since making its tables takes an emulator longer than most tests do."""
        url = f"mysql://root@127.0.0.1:{self.port}/reused"
        with pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection:
            cursor = connection.cursor()
            try:
                if not cursor.execute(
                    f"SELECT 1 FROM reused.{VERSION_TABLE} WHERE version_num = %s", known_versions()[-1:]
                ):
                    raise pymysql.ProgrammingError
                for table in metadata.tables:
                    if cursor.execute(f"SELECT 1 FROM reused.`{table}` LIMIT 1"):
                        cursor.execute(f"TRUNCATE reused.`{table}`")
            except pymysql.DatabaseError:  # not there yet, or a test has changed its tables
                cursor.execute("DROP DATABASE IF EXISTS reused")
                open_store(url).close()
        return url
