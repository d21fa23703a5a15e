"""The ontologies that a store has facts of."""

from functools import lru_cache
from hashlib import file_digest
from pathlib import Path

from sqlalchemy import Connection, delete, select, update

from webie.errors import InputError
from webie.ontology.load import SHIPPED
from webie.ontology.model import Ontology
from webie.ontology.triples import trained_path
from webie.store import Store
from webie.store.bulk import insert_rows
from webie.store.posts.identity import key_of
from webie.store.schema.knowledge import fact_reads, facts, ontologies
from webie.text.files import file_version


def known_ontologies(store: Store) -> dict[str, Path]:
    """By name, the files that were used with this store and are still there, and then the shipped ones."""
    with store.reading() as connection:
        used = connection.execute(select(ontologies.c.id, ontologies.c.name, ontologies.c.path).order_by("id")).all()
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.ttl"))}
    known: dict[str, Path] = {}
    for number, name, path in used:
        if Path(path).is_absolute() and Path(path).is_file():
            known[f"{name} ({number})" if name in known or name in shipped else name] = Path(path)
    return known | shipped


def register(store: Store, ontology: Ontology) -> int:
    """The ontology's id. If it was edited or trained since its facts were found, they are dropped, to be found anew."""
    if ontology.path is None:
        raise InputError("Facts are stored for an ontology's file. Give its path, or load it with load_ontology.")
    file = ontology.path.resolve()
    path = file.stem if file.parent == SHIPPED.resolve() else str(file)  # the same wherever webie is installed
    row = {"path_key": key_of(path), "name": file.stem[:200], "path": path, "fingerprint": _fingerprint(ontology)}
    query = select(ontologies.c.id, ontologies.c.fingerprint).where(ontologies.c.path_key == row["path_key"])

    def renew(connection: Connection) -> int:
        insert_rows(connection, ontologies, [row | {"segment": 0, "generation": 0}], update=())
        number, fingerprint = connection.execute(query.with_for_update()).one()
        if fingerprint != row["fingerprint"]:
            for table in (facts, fact_reads):
                connection.execute(delete(table).where(table.c.ontology == number))
            change = update(ontologies).where(ontologies.c.id == number)
            connection.execute(change.values(**row, segment=0, generation=ontologies.c.generation + 1))
        return int(number)

    with store.reading() as connection:
        known = connection.execute(query).first()
    return int(known.id) if known and known.fingerprint == row["fingerprint"] else store.write(renew)


def _fingerprint(ontology: Ontology) -> int:
    """By content, so that a file that was only saved again or checked out again costs no new reading."""
    trained = trained_path(ontology)
    version = file_version(trained) if trained else None
    return key_of(f"{ontology.derived(_own_digest)} {_digest(trained, version) if version else ''}")


def _own_digest(ontology: Ontology) -> str:
    assert ontology.path
    return _digest(ontology.path, file_version(ontology.path))


@lru_cache(maxsize=64)
def _digest(path: Path, version: object) -> str:
    with path.open("rb") as file:
        return file_digest(file, "blake2b").hexdigest()
