"""Published tokenizers, look-alikes of those that the Hub does not serve, and the comparison."""

import io
import json
from base64 import b64decode
from functools import cache
from itertools import pairwise

import sentencepiece
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, processors, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import workbench
from tests.support import PROSE, flores, hub_file, random_texts, shared_hard_strings
from workbench.formats.hard_strings import HARD_STRINGS

ON_THE_HUB = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "openai/whisper-tiny",
    "EleutherAI/pythia-70m",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "google-t5/t5-small",
    "FacebookAI/xlm-roberta-base",
]
CORPUS = [*PROSE, *HARD_STRINGS[:19], *HARD_STRINGS[27:], "a  b   c    <i>d</i> </b>"] * 2


@cache
def from_hub(name):
    hub_file(name)
    return workbench.load(name)


def is_ours(tokenizer):
    return "library runs" not in tokenizer.origin and tokenizer.history.is_resizable


def texts_for(tokenizer, every=1):
    """FLORES in 30 languages, the hard strings, and random text that has its added tokens too."""
    added = list(tokenizer.vocabulary.added_ids)
    some = [*added[:6], *added[:: 1 + len(added) // 12]]
    return [*HARD_STRINGS, *shared_hard_strings(), *random_texts(1500, some), *flores()[::every]]


def assert_same(ours, theirs, text, pair=None, *, add=False, decodes=True, export=None):
    """`export` is the library's tokenizer of our own files, which is compared too."""
    own = ours.encode(text, pair=pair, add_special_tokens=add)
    case = ascii((text, pair, add))
    for library in [theirs] if export is None else [theirs, export]:
        other = library.encode(text, pair, add_special_tokens=add)
        assert (own.ids, own.type_ids) == (other.ids, other.type_ids), case
        assert own.offsets == other.offsets, case
        if own.ids and (decodes or library is export):
            assert ours.decode(own.ids) == library.decode(own.ids, skip_special_tokens=False), case


def assert_same_on(ours, theirs, texts):
    """Compare short texts one by one in all four ways, and the others in long passages."""
    theirs.no_truncation()
    theirs.no_padding()
    short, rest = texts[:1700], texts[1700:]
    for at, (text, pair) in enumerate(pairwise(short)):
        assert_same(ours, theirs, text)
        if at % 4 == 0:
            assert_same(ours, theirs, text, add=True)
            assert_same(ours, theirs, text, pair, add=at % 8 == 0)
    passages = ["\n".join(rest[start : start + 200]) for start in range(0, len(rest), 200)]
    for at, (text, pair) in enumerate(zip(passages[::2], [*passages[1::2], None], strict=False)):
        assert_same(ours, theirs, text, pair, add=at % 2 == 0)
    ids, bounds = workbench.encode(ours, texts=texts)
    expected = [it.ids for it in theirs.encode_batch_fast(texts, add_special_tokens=False)]
    assert [ids[start:end].tolist() for start, end in pairwise(bounds)] == expected
    assert workbench.evaluate(ours, texts=texts).tokens == len(ids)


def sentencepiece_model(**options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=model,
        minloglevel=2,
        hard_vocab_limit=False,
        **{"vocab_size": 900, "num_threads": 1} | options,
    )
    return model.getvalue()


@cache
def nmt_map():
    rules = sentencepiece.SentencePieceNormalizer(rule_name="nmt_nfkc").serialized_normalizer_spec()
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec

    return NormalizerSpec.FromString(rules).precompiled_charsmap


def _converted(**options):
    """The pieces of a SentencePiece model, and all their merges as transformers lists them."""
    processor = sentencepiece.SentencePieceProcessor(model_proto=sentencepiece_model(**options))
    scores = {processor.id_to_piece(at): processor.get_score(at) for at in range(len(processor))}
    ids = {piece: at for at, piece in enumerate(scores)}
    pairs = [(it[:cut], it[cut:]) for it in ids for cut in range(1, len(it))]
    merges = [pair for pair in pairs if ids.keys() >= {*pair}]
    return scores, ids, sorted(merges, key=lambda pair: -scores["".join(pair)])


def _template(tokenizer, single, pair):
    names = {it.split(":")[0] for it in pair.split()} - {"$A", "$B"}
    tokens = [(name, tokenizer.token_to_id(name)) for name in sorted(names)]
    tokenizer.post_processor = processors.TemplateProcessing(single, pair, tokens)
    return tokenizer


def gemma():
    _, ids, merges = _converted(
        model_type="bpe",
        byte_fallback=True,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
        split_digits=True,
    )
    # As in Gemma, a tab has the place of its byte, and one piece has a space inside.
    ids = {"\t" if it == "<0x09>" else "<tab>" if it == "\t" else it: at for it, at in ids.items()}
    ids[">▁"] = len(ids)
    model = models.BPE(
        ids, [(">", "▁"), *merges], unk_token="<unk>", fuse_unk=True, byte_fallback=True
    )
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = norm.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre.Split(" ", "merged_with_previous")
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence(steps)
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    tokenizer.add_tokens([AddedToken(it, normalized=False) for it in ("\n", "\n\n", "▁▁", "<b>")])
    return _template(tokenizer, "<s> $A", "<s> $A <s>:1 $B:1")


def clip():
    tokenizer = Tokenizer(models.BPE(unk_token="<|endoftext|>", end_of_word_suffix="</w>"))
    tokenizer.normalizer = norm.Sequence(
        [norm.NFC(), norm.Replace(Regex(r"\s+"), " "), norm.Lowercase()]
    )
    words = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d"
    words += r"|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
    steps = [pre.Split(Regex(words), "removed", invert=True), pre.ByteLevel(add_prefix_space=False)]
    tokenizer.pre_tokenizer, tokenizer.decoder = pre.Sequence(steps), decoders.ByteLevel()
    specials = [AddedToken("<|startoftext|>", normalized=True), "<|endoftext|>"]
    _train_bytes(tokenizer, special_tokens=specials, end_of_word_suffix="</w>")
    tokenizer.post_processor = processors.RobertaProcessing(
        ("<|endoftext|>", 1), ("<|startoftext|>", 0), False, False
    )
    return tokenizer


def _train_bytes(tokenizer, **options):
    alphabet = pre.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=900, initial_alphabet=alphabet, show_progress=False, **options
    )
    tokenizer.train_from_iterator(CORPUS, trainer)


def deberta_v3():
    scores, _, _ = _converted(
        model_type="unigram", unk_piece="[UNK]", bos_piece="[CLS]", eos_piece="[SEP]"
    )
    tokenizer = Tokenizer(models.Unigram(list(scores.items()), unk_id=0))
    steps = [norm.Strip(), norm.Precompiled(nmt_map()), norm.Replace(Regex(" {2,}"), " ")]
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        norm.Sequence(steps),
        pre.Sequence([pre.Metaspace()]),
    )
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.add_special_tokens(["[CLS]", "[SEP]", AddedToken("[UNK]", normalized=True), "[MASK]"])
    return _template(tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1")


def nllb():
    _, ids, merges = _converted(model_type="bpe")
    tokenizer = Tokenizer(models.BPE(ids, merges, unk_token="<unk>", fuse_unk=True))
    tokenizer.normalizer = norm.Sequence(
        [norm.Precompiled(nmt_map()), norm.Replace(Regex(" {2,}"), " ")]
    )
    tokenizer.pre_tokenizer, tokenizer.decoder = pre.Metaspace(), decoders.Metaspace()
    mask = AddedToken("<mask>", lstrip=True, normalized=True)
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>", "eng_Latn", "tur_Latn", mask])
    return _template(tokenizer, "eng_Latn $A </s>", "eng_Latn $A $B </s>")


def deepseek():
    patterns = [
        r"\p{N}{1,3}",
        "[一-龥\u3040-ゟ゠-ヿ]+",
        r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*"
        r"|\s*[\r\n]+|\s+(?!\S)|\s+",
    ]
    tokenizer = Tokenizer(models.BPE())
    steps = [pre.Split(Regex(pattern), "isolated") for pattern in patterns]
    tokenizer.normalizer, tokenizer.decoder = norm.Sequence([]), decoders.ByteLevel()
    tokenizer.pre_tokenizer = pre.Sequence([*steps, pre.ByteLevel(False, use_regex=False)])
    _train_bytes(tokenizer, special_tokens=["<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"])
    tokenizer.add_tokens(["<｜User｜>"])
    tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    return tokenizer


def llama_2():
    _, ids, merges = _converted(
        model_type="bpe",
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
    )
    tokenizer = Tokenizer(
        models.BPE(ids, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    )
    tokenizer.normalizer = norm.Sequence([norm.Prepend("▁"), norm.Replace(" ", "▁")])
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence([*steps, decoders.Strip(" ", 1, 0)])
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    return _template(tokenizer, "<s> $A", "<s> $A <s>:1 $B:1")


LOOK_ALIKES = [gemma, clip, deberta_v3, nllb, deepseek, llama_2]


def tekken_ranks(path):
    document = json.loads(path.read_bytes())
    config = document["config"]
    tokens = document["vocab"][
        : config["default_vocab_size"] - config["default_num_special_tokens"]
    ]
    return {b64decode(it["token_bytes"]): it["rank"] for it in tokens}, config
