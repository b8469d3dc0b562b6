"""A verifier that judges what code does, and whether its test would notice a fault."""

import ast
import random
from typing import Any

from mutation import mutants, spoil
from work import Program, Rejected, Work, load_and_test, serve

INPUTS = 200
DRAWS = 20 * INPUTS  # assumptions may reject most draws

Arguments = dict[str, Any]


def draw(rng: random.Random, kind: str) -> Any:
    """Draw a value. Small ones collide, and so reach the edge cases."""
    if kind == "int":
        size = rng.choice([3, 10, 100])
        return rng.randint(-size, size)
    if kind == "bool":
        return rng.random() < 0.5
    if kind == "str":
        return "".join(rng.choices("abeinost", k=rng.randint(0, 8)))
    if kind.startswith("list["):
        return [draw(rng, kind[5:-1]) for _ in range(rng.randint(0, 5))]
    raise ValueError(f"cannot draw a value of type {kind}")


def seeded_inputs(work: Work, seed: int) -> list[Arguments]:
    rng = random.Random(seed)
    _, parameters = work.signature()
    assumptions = [compile(a, "<assumes>", "eval") for a in work.stated("Assumes")]
    inputs: list[Arguments] = []
    for _ in range(DRAWS):
        arguments = {name: draw(rng, kind) for name, kind in parameters.items()}
        if all(eval(assumption, dict(arguments)) for assumption in assumptions):
            inputs.append(arguments)
        if len(inputs) == INPUTS:
            return inputs
    raise ValueError("too few random inputs meet the specification's assumptions")


def check_properties(
    work: Work, program: Program, inputs: list[Arguments]
) -> list[Any]:
    """Check every stated property on every input, and give the results."""
    name, _ = work.signature()
    properties = {p: compile(p, "<property>", "eval") for p in work.stated("Property")}
    if not properties:
        raise ValueError("the specification states no property")
    results = []
    for arguments in inputs:
        call = f"{name}({', '.join(map(repr, arguments.values()))})"
        try:
            result = program.call(name, arguments)
            names = {**arguments, "result": result}
            broken = [p for p, code in properties.items() if not eval(code, names)]
        except (Exception, SystemExit) as error:
            raise Rejected(f"Checking `{call}` stops with {error!r}.") from error
        if broken:
            raise Rejected(f"`{call}` gives {result!r}, which breaks `{broken[0]}`.")
        results.append(result)
    return results


def notices(
    work: Work, tree: ast.Module, inputs: list[Arguments], results: list[Any]
) -> bool | None:
    """Say whether the test notices a mutant, or None if the mutant tells nothing.

    One that behaves the same cannot be noticed, and one that crashes or loops is
    noticed by any test at all.
    """
    name, _ = work.signature()
    try:
        mutant = Program(tree)
        mutant.names["_spoil"] = spoil
        pairs = zip(inputs, results, strict=True)
        if all(mutant.call(name, arguments) == result for arguments, result in pairs):
            return None
        mutant.test(work.test)
    except AssertionError:
        return True
    except (Exception, SystemExit):  # noqa: BLE001 - a mutant may raise anything
        return None
    return False


def verify(work: Work, seed: int, reasoning: list[str]) -> None:
    program = load_and_test(work)
    reasoning.append("The function exists and its test passes.")

    inputs = seeded_inputs(work, seed)
    results = check_properties(work, program, inputs)
    reasoning.append(f"The stated properties hold on {len(inputs)} seeded inputs.")

    trials = [notices(work, m, inputs, results) for m in mutants(work.implementation)]
    noticed, missed = trials.count(True), trials.count(False)
    reasoning.append(f"The test notices {noticed} of {noticed + missed} mutants.")
    if noticed <= missed:
        raise Rejected("It must notice most of them to be evidence for the code.")


if __name__ == "__main__":
    serve(verify)
