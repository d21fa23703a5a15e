"""Guards for models with few examples.

A handful of sentences, all with facts, teaches a model that any two stretches of text are a fact. So it may use only
names that look like names, and only in sentences that share a trigger word with its examples.
"""

from webie.ontology.language import stem
from webie.ontology.mentions import Sentence, Span
from webie.text.normalize import fold
from webie.text.words import is_content_word, stop_words

FEW_SENTENCES = 300
FEW_FACTS = 50  # of one property


def looks_like_name(sentence: Sentence, span: Span) -> bool:
    """Whole content words, which neither cut nor swallow a name that the rules found."""
    tokens = sentence.between(*span)
    if not tokens or (tokens[0].start, tokens[-1].end) != span:
        return False
    names = (m for m in sentence.mentions if m.kind in ("person", "organization", "title"))
    if any(name.start < span[1] and span[0] < name.end for name in names):
        return False
    return all(token.text.isalnum() and token.text not in stop_words() for token in tokens)


def trigger_words(sentence: Sentence, subject: Span, value: Span) -> set[str]:
    """Stems and pairs of characters outside the names; failing those, whatever joins the two."""
    names = [subject, value, *(mention.span for mention in sentence.mentions if mention.kind != "term")]
    found = set()
    for word, start, end, _ in sentence.tokens:
        if is_content_word(word) and not any(left < end and start < right for left, right in names):
            pairs = {word[at : at + 2] for at in range(max(1, len(word) - 1))}
            found |= {stem(fold(word))} if word.isascii() else pairs
    joint = sentence.folded[min(subject[1], value[1]) : max(subject[0], value[0])]
    return found or {joint + ("<" if subject < value else ">")}
