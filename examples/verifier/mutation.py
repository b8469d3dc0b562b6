"""Small deliberate faults, for finding out whether a test would notice one."""

import ast
from collections.abc import Iterator

SWAPS: dict[type[ast.AST], type[ast.AST]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}


def mutate(node: ast.AST) -> bool:
    """Put a fault into a node, if it is of a kind that can take one."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if (
            type(op) in SWAPS
        ):
            vars(node)["op"] = SWAPS[type(op)]()
        case ast.Compare(ops=[op, *rest]) if type(op) in SWAPS:
            vars(node)["ops"] = [SWAPS[type(op)](), *rest]
        case ast.Constant(value=bool(value)):
            node.value = not value
        case ast.Constant(value=int(number)):
            node.value = number + 1
        case ast.Return(value=ast.expr() as returned):
            call = ast.Call(ast.Name("_spoil", ast.Load()), [returned], [])
            node.value = call
        case _:
            return False
    return True


def spoil(value: object) -> object:
    """Give another value of the same type."""
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1
        case str() | list() | tuple():
            return value[:-1]
    return value


def mutants(source: str) -> Iterator[ast.Module]:
    """Give the source once for each fault. The mutants need spoil as _spoil."""
    for position, node in enumerate(list(ast.walk(ast.parse(source)))):
        if mutate(node):
            tree = ast.parse(source)
            mutate(list(ast.walk(tree))[position])
            yield tree
