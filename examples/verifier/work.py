"""What both verifiers share: reading a prompt, running its code, and serving."""

import ast
import contextlib
import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType
from typing import Any

MOST_STEPS = 5_000
LARGEST_VALUE = 100_000  # bytes


class Rejected(Exception):
    """The work fails, for the reason given."""


class Runaway(Exception):
    """The code took too many steps, or built too large a value."""


@dataclass(frozen=True)
class Work:
    """A specification, an implementation and its test."""

    specification: str
    implementation: str
    test: str

    @staticmethod
    def parse(prompt: str) -> "Work":
        heading = r"^## (?:Specification|Implementation|Test)$"
        _, specification, implementation, test = re.split(
            heading, prompt, flags=re.MULTILINE
        )
        return Work(specification, implementation, test)

    def stated(self, label: str) -> list[str]:
        """Give the specification's lines that open with a label."""
        return re.findall(rf"^{label}: (.+)$", self.specification, flags=re.MULTILINE)

    def signature(self) -> tuple[str, dict[str, str]]:
        """Give the function's name, and the type of each parameter."""
        (line,) = self.stated("Function")
        function = ast.parse(f"def {line}: ...").body[0]
        assert isinstance(function, ast.FunctionDef)
        typed = [(a.arg, a.annotation) for a in function.args.args]
        return function.name, {name: ast.unparse(t) for name, t in typed if t}


def metered(tree: ast.Module) -> CodeType:
    """Compile code so that each call and each turn of a loop counts as a step.

    Unlike a timer, a count stops a runaway at the same point on every machine.
    """
    step = ast.parse("_step(locals())", mode="eval").body
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            node.body.insert(0, ast.Expr(step))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, step)
    return compile(ast.fix_missing_locations(tree), "<work>", "exec")


class Program:
    """An implementation, loaded and ready to be called or tested."""

    def __init__(self, tree: ast.Module) -> None:
        self.steps = 0
        self.names: dict[str, Any] = {"_step": self.step}
        exec(metered(tree), self.names)  # noqa: S102 - running it is the job

    def step(self, variables: dict[str, Any]) -> bool:
        self.steps += 1
        largest = max(map(sys.getsizeof, variables.values()), default=0)
        if self.steps > MOST_STEPS or largest > LARGEST_VALUE:
            raise Runaway("it does not finish")
        return True

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        self.steps = 0
        # Copies, so that a function that changes a list cannot change the input.
        copies = [list(a) if isinstance(a, list) else a for a in arguments.values()]
        return self.names[name](*copies)

    def test(self, source: str) -> None:
        """Run a test's statements, then any test_ functions that it defines."""
        self.steps = 0
        names = dict(self.names)
        exec(metered(ast.parse(source)), names)  # noqa: S102 - as above
        for name, value in list(names.items()):
            if name.startswith("test_") and name not in self.names:
                value()


def load_and_test(work: Work) -> Program:
    """Check that the specified function exists and that its test passes."""
    name, _ = work.signature()
    try:
        program = Program(ast.parse(work.implementation))
        if callable(program.names.get(name)):
            program.test(work.test)
            return program
    except (Exception, SystemExit) as error:
        raise Rejected(f"The test stops with {error!r}.") from error
    raise Rejected(f"There is no function {name}.")


# A verifier adds to its reasoning as it goes, and raises Rejected to fail the work.
Verifier = Callable[[Work, int, list[str]], None]


def judge(verify: Verifier, prompt: str, seed: int) -> str:
    reasoning: list[str] = []
    try:
        verify(Work.parse(prompt), seed, reasoning)
    except Rejected as reason:
        return "\n".join([*reasoning, str(reason), "Verdict: FAIL"])
    return "\n".join([*reasoning, "Verdict: PASS"])


def serve(verify: Verifier) -> None:
    """Speak the process protocol: one line of JSON in, one line out."""
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            # What the judged code prints must not be taken for a reply.
            with contextlib.redirect_stdout(sys.stderr):
                response = {"reply": judge(verify, request["input"], request["seed"])}
        except Exception as error:  # noqa: BLE001 - our own fault is no verdict
            response = {"error": repr(error)}
        print(json.dumps({"id": request["id"], **response}), flush=True)
