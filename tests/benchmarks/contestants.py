"""One timed run in a process of its own. `tests.benchmarks.peers` starts it, and reads its JSON.

Each contestant loads what it needs, and returns the work to time and a way to judge the result.
The Python that has tokenizers 1.0 runs this file too, so nothing is imported before it is needed.
"""

import hashlib
import io
import json
import os
import sys
import time
from array import array
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

CORES = os.cpu_count()


def digest(data):
    return hashlib.sha256(data).hexdigest()


def digest_of_ids(rows):
    code = hashlib.sha256()
    for row in rows:
        code.update(array("i", row))
    return code.hexdigest()


def lines_in(path):
    with open(path, encoding="utf-8", newline="\n") as file:  # noqa: PTH123
        return file.readlines()


def held_out(corpus):
    return [line.rstrip("\n") for line in lines_in(f"{corpus}.held-out")]


def our_training(corpus, size, **options):
    import workbench

    train = partial(workbench.train, progress=False, **options)
    train(texts=["to be or not to be"] * 9, vocab_size=300)

    def judge(tokenizer):
        if tokenizer.merges:
            return digest(json.dumps(tokenizer.merges).encode())
        return workbench.evaluate(tokenizer, texts=held_out(corpus), progress=False).tokens

    # The peers read lines, and their BPE and WordPiece merge pairs that occur once.
    least = None if options.get("algorithm") == "unigram" else 1
    return partial(train, corpus, vocab_size=size, document="line", min_frequency=least), judge


def our_superwords(corpus):
    import workbench

    train = partial(workbench.train, progress=False, held_out=0.05)
    train(texts=["to be or not to be " * 200], vocab_size=270, superword_from=260, held_out=1e-9)

    def judge(tokenizer):
        return 1 - tokenizer.record.tokens[-1, 1] / tokenizer.record.steps["plain_tokens"][-1, 1]

    return partial(train, corpus, vocab_size=32_000, superword_from=25_600), judge


def gigabpe_training(corpus, size):
    import gigabpe

    work = partial(gigabpe.train_bpe, [corpus], vocab_size=size, pretokenizer="bytelevel")
    # It gives no id to a byte that the corpus lacks, and so has room for more merges.
    return work, lambda result: digest(json.dumps(result[1][: size - 256]).encode())


def sentencepiece_training(corpus, size, model_type):
    import sentencepiece

    from tests.reference.sentencepiece_options import LIKE_OURS

    def work():
        sentencepiece.SentencePieceTrainer.train(
            input=corpus,
            model_writer=(model := io.BytesIO()),
            model_type=model_type,
            vocab_size=size,
            num_threads=CORES,
            **LIKE_OURS,
        )
        return model.getvalue()

    def judge(model):
        encode = sentencepiece.SentencePieceProcessor(model_proto=model).encode
        return sum(map(len, encode(held_out(corpus)))) if model_type == "unigram" else None

    return work, judge


def tokenizers_wordpiece(corpus, size):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    # This is how the library isolates ideographs, which our bert split does too.
    tokenizer.normalizer = normalizers.BertNormalizer(False, True, False, False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(vocab_size=size, show_progress=False)
    return partial(tokenizer.train, [corpus], trainer), lambda _: None


def our_encoding(corpus, folder):
    import workbench

    # Another tokenizer loads the kernels, so that this one's tables are built on the clock.
    small = workbench.train(texts=["to be"] * 2, vocab_size=257, progress=False)
    workbench.encode(small, texts=["be" * 1000], progress=False)
    tokenizer = workbench.load(Path(folder), progress=False)
    work = partial(workbench.encode, tokenizer, corpus, document="line", progress=False)
    return work, lambda it: digest(it.ids)


def our_tokenizing(corpus, folder):
    import numpy as np

    import workbench

    encode, _ = our_encoding(corpus, folder)
    options = {"output": f"{corpus}.npy", "end_token": "!", "overwrite": True}
    work = partial(workbench.tokenize, *encode.args, **encode.keywords, **options)
    return work, lambda it: int(np.load(it.files[0], mmap_mode="r").size - it.documents)


def our_encoding_in_memory(corpus, folder):
    return our_encoding(corpus, folder)[0], lambda it: len(it.ids)


def our_trimming(corpus, name, size):
    import workbench

    old = workbench.load(name, progress=False)
    workbench.trim(old, texts=["to be"], vocab_size=size, progress=False)

    def judge(new):
        before, after = (
            workbench.evaluate(it, texts=held_out(corpus), progress=False).tokens
            for it in (old, new)
        )
        return after / before - 1

    return partial(workbench.trim, old, corpus, vocab_size=size, progress=False), judge


def tiktoken_encoding(corpus, folder, joined=False):
    """In threads of our own, because its batch call is several times slower on short lines.

    It is fastest on many lines `joined`, but then a token may span two, and the ids differ.
    """
    import tiktoken
    from tiktoken.load import load_tiktoken_bpe
    from tiktoken_ext.openai_public import r50k_pat_str

    os.environ["TIKTOKEN_CACHE_DIR"] = ""
    ranks = load_tiktoken_bpe(f"{folder}/ranks.tiktoken")
    encode = tiktoken.Encoding(
        "", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={}
    ).encode_ordinary

    def work():
        lines = lines_in(corpus)
        parts = (lines[start : start + 2000] for start in range(0, len(lines), 2000))
        with ThreadPoolExecutor(CORES) as pool:
            if joined:
                return list(pool.map(encode, map("".join, parts)))
            return list(pool.map(lambda part: [*chain.from_iterable(map(encode, part))], parts))

    return work, (lambda _: None) if joined else digest_of_ids


def gigatoken_encoding(corpus, folder):
    import gigatoken

    # It knows GPT-2's split only by this name for it.
    document = json.loads(Path(folder, "tokenizer.json").read_bytes())
    document["pre_tokenizer"] = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
    tokenizer = gigatoken.Tokenizer.from_json(json.dumps(document))
    return lambda: tokenizer.encode_batch(lines_in(corpus)), lambda it: digest_of_ids(it.to_list())


def tokenizers_1_encoding(corpus, folder):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json").compile()
    return (
        lambda: tokenizer.encode_batch(lines_in(corpus), add_special_tokens=False),
        lambda encodings: digest_of_ids(map(int, each.ids) for each in encodings),
    )


def our_published_encoding(corpus, name):
    import workbench

    # Another copy loads the kernels, so that this one's tables are built on the clock.
    for some in (lines_in(corpus)[:2000], ["é be" * 1000]):
        workbench.encode(workbench.load(name, progress=False), texts=some, progress=False)
    tokenizer = workbench.load(name, progress=False)
    work = partial(workbench.encode, tokenizer, corpus, document="line", progress=False)
    return work, lambda it: digest(it.ids)


def tokenizers_encoding(corpus, name):
    """By its batch call that leaves out offsets, in parts, since its results take much memory."""
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))

    def work():
        lines, ids = lines_in(corpus), array("i")
        for start in range(0, len(lines), 50_000):
            batch = tokenizer.encode_batch_fast(lines[start : start + 50_000], False, False)
            ids.extend(chain.from_iterable(each.ids for each in batch))
        return ids

    return work, digest


def peak_megabytes():
    try:
        import resource
    except ImportError:
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


if __name__ == "__main__":
    name, arguments = json.loads(sys.argv[1])
    work, judge = globals()[name](**arguments)
    started = time.perf_counter()
    result = work()
    figures = {"seconds": time.perf_counter() - started, "ended": time.time()}
    print(json.dumps(figures | {"megabytes": peak_megabytes(), "result": judge(result)}))
