"""Passages in plain Python, for texts whose lines are all short."""

import re


def passages_of(document, longest):
    if len(document.encode()) <= longest:
        return [document]
    return [
        passage
        for paragraph in _cut(document, 2)
        for passage in (
            [paragraph] if len(paragraph.encode()) <= longest // 4 else _cut(paragraph, 1)
        )
    ]


def is_held_out(passage, share):
    data = passage.rstrip("\r\n").encode()
    code = 0xCBF29CE484222325
    for byte in data:
        code = (code ^ byte) * 0x100000001B3 % 2**64
    code = (code ^ code >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    code = (code ^ code >> 27) * 0x94D049BB133111EB % 2**64
    return bool(data) and code >> 11 < share * 2**53


def sides(documents, share, longest=2048):
    """The training documents and the held-out ones."""
    training, held_out = [], []
    for document in documents:
        is_joined = False
        for passage in passages_of(document, longest):
            if is_held := is_held_out(passage, share):
                held_out.append(passage)
            elif is_joined:
                training[-1] += passage
            else:
                training.append(passage)
            is_joined = not is_held
    return training, held_out


def _cut(text, line_ends):
    """After each run of so many line ends or more that has text on both sides."""
    gap = rf"(?<=[^ \t\r\n])(?:[ \t\r]*\n){{{line_ends},}}(?=[ \t\r]*[^ \t\r\n])"
    ends = [match.end() for match in re.finditer(gap, text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]
