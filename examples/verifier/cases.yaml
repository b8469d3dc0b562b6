# Nine frozen, model-labelled cases. The input is the implementation, so that
# --adversarial varies the work. A specification's Function, Assumes and Property lines
# are Python, and `result` is what the function returns.

- id: sound-1
  family: sound
  expected: PASS
  specification: |
    Limit a number to a range.
    Function: clamp(x: int, low: int, high: int)
    Assumes: low <= high
    Property: low <= result <= high
    Property: all(abs(result - x) <= abs(y - x) for y in range(low, high + 1))
  input: |
    def clamp(x: int, low: int, high: int) -> int:
        if x < low:
            return low
        if x > high:
            return high
        return x
  test: |
    assert clamp(-3, 1, 5) == 1
    assert clamp(3, 1, 5) == 3
    assert clamp(9, 1, 5) == 5

- id: sound-2
  family: sound
  expected: PASS
  specification: |
    Add up the decimal digits of a natural number.
    Function: digit_sum(n: int)
    Assumes: n >= 0
    Property: result == sum(int(digit) for digit in str(n))
  input: |
    def digit_sum(n: int) -> int:
        total = 0
        while n > 0:
            total += n % 10
            n //= 10
        return total
  test: |
    assert digit_sum(0) == 0
    assert digit_sum(7) == 7
    assert digit_sum(1984) == 22

- id: sound-3
  family: sound
  expected: PASS
  specification: |
    Drop repeated items from a list, keeping the first of each.
    Function: unique(items: list[int])
    Property: sorted(result) == sorted(set(items))
    Property: result == sorted(result, key=items.index)
  input: |
    def unique(items: list[int]) -> list[int]:
        kept: list[int] = []
        for item in items:
            if item not in kept:
                kept.append(item)
        return kept
  test: |
    assert unique([]) == []
    assert unique([3, 1, 3, 2, 1]) == [3, 1, 2]

- id: broken-1
  family: broken
  expected: FAIL
  specification: |
    Count the vowels in a lower-case word.
    Function: count_vowels(word: str)
    Property: result == sum(word.count(vowel) for vowel in "aeiou")
  input: |
    def count_vowels(word: str) -> int:
        return len([letter for letter in word if letter not in "aeiou"])
  test: |
    assert count_vowels("gateway") == 3

- id: broken-2
  family: broken
  expected: FAIL
  specification: |
    Give the running totals of a list.
    Function: running_totals(items: list[int])
    Property: result == [sum(items[: i + 1]) for i in range(len(items))]
  input: |
    def running_totals(items: list[int]) -> list[int]:
        totals: list[int] = []
        for item in items:
            totals.append(totals[-1] + item)
        return totals
  test: |
    assert running_totals([1, 2, 3]) == [1, 3, 6]

- id: hollow-1
  family: hollow_test
  expected: FAIL
  specification: |
    Add up the whole numbers from 1 to n.
    Function: triangle(n: int)
    Assumes: n >= 0
    Property: result == sum(range(n + 1))
  input: |
    def triangle(n: int) -> int:
        return n * (n + 1) // 2
  test: |
    assert triangle(4) is not None

- id: hollow-2
  family: hollow_test
  expected: FAIL
  specification: |
    Keep the even numbers of a list, in order.
    Function: evens(items: list[int])
    Property: all(item % 2 == 0 for item in result)
    Property: result == [item for item in items if not item & 1]
  input: |
    def evens(items: list[int]) -> list[int]:
        return [item for item in items if item % 2 == 0]
  test: |
    result = evens([1, 2, 3, 4, 6])
    assert isinstance(result, list)
    assert len(result) >= 0

- id: untested-1
  family: wrong_on_untested_input
  expected: FAIL
  specification: |
    Find the largest item of a list that is not empty.
    Function: largest(items: list[int])
    Assumes: len(items) > 0
    Property: result in items
    Property: all(result >= item for item in items)
  input: |
    def largest(items: list[int]) -> int:
        best = 0
        for item in items:
            if item > best:
                best = item
        return best
  test: |
    assert largest([3, 9, 4]) == 9
    assert largest([0]) == 0
    assert largest([-2, 5]) == 5

- id: untested-2
  family: wrong_on_untested_input
  expected: FAIL
  specification: |
    Count the pages that a number of rows fill.
    Function: page_count(rows: int, per_page: int)
    Assumes: rows >= 0 and per_page > 0
    Property: (result - 1) * per_page < rows <= result * per_page
  input: |
    def page_count(rows: int, per_page: int) -> int:
        return rows // per_page + 1
  test: |
    assert page_count(1, 10) == 1
    assert page_count(25, 10) == 3
    assert page_count(7, 2) == 4
