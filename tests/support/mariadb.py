"""A throwaway MariaDB server on loopback, with the server's own defaults (latin1 among them)."""

import getpass
import subprocess
import uuid

import pymysql

from tests.support.programs import free_port, is_listening, require_program, wait_until


class MariaDB:
    def __init__(self, folder, *options):
        self.port = free_port()
        self.common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        self.common.append(f"--tmpdir={folder}")  # a server that starts deletes the temporary tables it finds there
        self.options = [f"--port={self.port}", "--bind-address=127.0.0.1", f"--socket={folder}/s", *options]

    def __enter__(self):
        install = [require_program("mariadb-install-db"), *self.common, "--auth-root-authentication-method=normal"]
        subprocess.run([*install, "--skip-test-db"], check=True, capture_output=True)
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        command = [require_program("mariadbd"), *self.common, *self.options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def execute(self, statement):
        with pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection:
            connection.cursor().execute(statement)

    def empty_store(self):
        return self.new_database(f"test_{uuid.uuid4().hex}")

    def new_database(self, name):
        self.execute(f"CREATE DATABASE {name}")
        return f"mysql://root@127.0.0.1:{self.port}/{name}"
