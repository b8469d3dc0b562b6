"""A weak verifier: the function exists and its test passes, so the work is sound."""

from work import Work, load_and_test, serve


def verify(work: Work, _seed: int, reasoning: list[str]) -> None:
    load_and_test(work)
    reasoning.append("The function exists and its test passes.")


if __name__ == "__main__":
    serve(verify)
