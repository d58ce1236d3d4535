"""What a column's name says that it holds."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_KINDS = {
    "id": "id ids uid uuid index idx key barcode accession",
    "time": "t ts time times timestamp date datetime step year month day hour epoch",
    "distance": "distance dist length cost km miles metres meters dissimilarity pvalue rank",
    "strength": "weight rating score count value strength similarity frequency amount",
}


def words_of(heading: str) -> list[str]:
    """`movieId` is movie and id."""
    return [word.lower() for word in _WORD.findall(heading)]


def kind_of(heading: str) -> str | None:
    """id, time, distance or strength, by the last word that tells."""
    for word in reversed(words_of(heading)):
        for kind, words in _KINDS.items():
            if word in words.split():
                return kind
    return None
