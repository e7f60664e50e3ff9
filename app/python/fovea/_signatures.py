"""Each op's signature and docstring, from its descriptor. Run as a program, it writes the stubs of fovea.ops."""
from __future__ import annotations

import sys
from typing import Any

from ._binding import core

ANNOTATIONS = {"flag": "bool", "integer": "int", "real": "float", "size": "int | Sequence[int]", "seed": "int | Sequence[int]",
               "dims": "int | Sequence[int]", "free_dims": "Sequence[int | None]", "reals": "float | Sequence[float]", "text": "Any"}


def docstring(op: Any) -> str:
    inputs = [f"{given.name}: {given.help}" for given in op.inputs]
    params = [f"{param.name}: {param.help} Takes {param.takes}. [{op.default_of(param)}]" for param in op.params]
    common = ["backend: reference, cpu or cuda. [cpu]", "threads: How many to use. [one a core]"]
    return "\n\n".join([op.summary, op.definition.strip(), "\n".join(inputs + params + common)])


def _annotation(param: Any) -> str:
    if param.kind != "choice":
        return ANNOTATIONS[param.kind] + " | str" * param.has_named_values
    return "Any" if "dtype" in param.name else f"Literal[{', '.join(map(repr, param.choices))}]"


def stub(op: Any) -> str:
    inputs = [f"{given.name}: Any" + " = None" * given.is_optional for given in op.inputs]
    params = [f"{param.name}: {_annotation(param)}" + " | None = None" * (not param.required) for param in op.params]
    common = ["backend: Literal['reference', 'cpu', 'cuda'] = 'cpu'", "threads: int | None = None"]
    return f"def {op.name}({', '.join([*inputs, '*', *params, *common])}) -> Any:\n    {docstring(op)!r}\n"


if __name__ == "__main__":
    with open(sys.argv[1], "w", encoding="utf-8") as stubs:
        print("from typing import Any, Literal, Sequence\n", *map(stub, core().all_ops()), sep="\n", file=stubs)
