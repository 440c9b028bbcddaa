"""The processes of `tests.processes` are forked from one that has run this."""

import gc
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import StringIO
from tempfile import TemporaryDirectory

import workbench
from workbench.cli.main import application

for name in ("tests.processes", "workbench.project.separate_process"):
    import_module(name)

with TemporaryDirectory() as folder, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
    workbench.export(workbench.train(texts=["to be or not to be"] * 2, vocab_size=258), folder)
    application(["encode"])(["encode", folder, __file__], standalone_mode=False)

# The Hub's library reads its address when it is imported, so only what it imports may stay.
import_module("huggingface_hub").get_session().close()
for name in [it for it in sys.modules if it.startswith("huggingface_hub")]:
    del sys.modules[name]
assert "workbench.formats.hub" not in sys.modules
gc.freeze()
