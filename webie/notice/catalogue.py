"""The domains that a page is read against."""

from functools import lru_cache
from pathlib import Path

from webie import config
from webie.errors import InputError
from webie.notice.language import pattern, tight
from webie.notice.vocabulary import LONGEST_LABEL, Vocabulary, spellings, vocabularies_of
from webie.ontology.domain import SHIPPED_DOMAINS, load_domain
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.model import Ontology
from webie.text.files import file_version
from webie.text.normalize import fold
from webie.text.words import Segmenter, TermIndex


class Catalogue:
    """Several domains, with their terms in one index."""

    def __init__(self, domains: list[Vocabulary], *, chosen: bool = False) -> None:
        self.domains = domains
        self.chosen = chosen  # the user named them for this page, so less evidence will do
        owners: dict[str, list[Vocabulary]] = {}
        for domain in domains:
            for term in dict.fromkeys(map(fold, domain.terms)):
                owners.setdefault(term, []).append(domain)
        # The index would load the segmenter's whole dictionary to check a Chinese term of two characters.
        self._short_concepts = {term: each for term, each in owners.items() if len(term) == 2 and not term.isascii()}
        self._concepts = TermIndex({term: each for term, each in owners.items() if len(term) > 2 or term.isascii()})
        self._keys = {key for domain in domains for key in domain.keys}
        self.knows = lru_cache(maxsize=50_000)(self._knows)
        self.segmenter = lru_cache(maxsize=32)(self._segmenter)

    def concepts_in(self, text: str) -> list[tuple[int, int, list[Vocabulary]]]:
        """(start, end, domains) for each concept in the text, in order."""
        found = self._concepts.find(text)
        taken = {at for start, end, _ in found for at in range(start, end)}
        starts = (at for at in range(len(text) - 1) if text[at : at + 2] in self._short_concepts and at not in taken)
        found += [(at, at + 2, self._short_concepts[text[at : at + 2]]) for at in starts]
        return sorted(found, key=lambda hit: hit[0])

    def _knows(self, label: str) -> bool:
        """Whether any domain has an attribute or sub-attribute of this name."""
        return len(label) <= LONGEST_LABEL and not all(map(self._keys.isdisjoint, spellings(label)))

    def knows_exactly(self, key: str) -> bool:
        return key in self._keys

    def reads_as_name(self, text: str) -> bool:
        """Whether a cell names a value, also one that no domain has."""
        if len(text) > LONGEST_LABEL:
            return False
        keys = spellings(tight(text))[0]
        return self.knows(text) or any(pattern(r"\D{0,10}{name_end}").fullmatch(key) for key in keys[:2])

    def _segmenter(self, names: tuple[str, ...]) -> Segmenter:
        return Segmenter({w: tag for each in self.domains if each.name in names for w, tag in each.lexicon.items()})


def load_catalogue(ontology: OntologyLike | None = None) -> Catalogue:
    """The domains of one ontology, folder or name; or else the user's, and the shipped ones of other names."""
    folders = (config.home() / "domains", SHIPPED_DOMAINS)
    if ontology is None:
        return _of_files(_files(folders[0]) + _files(folders[1]))
    if not isinstance(ontology, Ontology):
        if Path(ontology).is_dir():
            if not (files := _files(Path(ontology))):
                raise InputError(f"{ontology}: this folder has no domain files (*.xml).")
            return _of_files(files)
        places = (Path(ontology), *(folder / f"{ontology}.xml" for folder in folders))
        ontology = next((path for path in places if path.is_file()), ontology)
    return as_ontology(ontology).derived(_of_ontology)


def _of_ontology(ontology: Ontology) -> Catalogue:
    return Catalogue(vocabularies_of(ontology), chosen=True)


def _files(folder: Path) -> tuple[tuple[Path, object], ...]:
    return tuple((path, file_version(path)) for path in sorted(folder.glob("[!.]*.[xX][mM][lL]")))


@lru_cache(maxsize=8)
def _of_files(files: tuple[tuple[Path, object], ...]) -> Catalogue:
    domains: dict[str, Vocabulary] = {}
    for path, _ in files:
        for domain in vocabularies_of(load_domain(path)):
            domains.setdefault(domain.name, domain)
    return Catalogue(list(domains.values()))
