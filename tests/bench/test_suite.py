import pytest

from kcopilot.bench.suite import find_problems, select
from kcopilot.core.errors import UserError
from tests.bench.fakes import write_suite


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    checkout = tmp_path_factory.mktemp("checkout")
    names = [f"KernelBench/level{level}/{number}_x" for level in (1, 2) for number in range(1, 13)]
    write_suite(checkout, *names, "src/prompts/example", "KernelBench/.hidden/1_x")
    (checkout / "KernelBench/level1/helpers.py").write_text("class ModelNew: ...")
    return find_problems(checkout)


def names(problems):
    return [problem.name for problem in problems]


def test_a_checkout_gives_its_levels_in_order_under_the_same_names_as_one_level_does(problems):
    assert names(problems) == [f"level{level}/{number}_x" for level in (1, 2) for number in range(1, 13)]
    assert find_problems(problems[0].path.parent) == problems[:12]


def test_tasks_without_numbers_are_counted(tmp_path):
    found = find_problems(write_suite(tmp_path / "mine", "softmax", "gelu"))
    assert [(each.name, each.number) for each in found] == [("mine/gelu", 1), ("mine/softmax", 2)]


def test_every_fifth_and_all_others_divide_the_suite(problems):
    assert names(select(problems, levels="2", only="/5")) == ["level2/5_x", "level2/10_x"]
    assert {*select(problems, only="/5")} ^ {*select(problems, skip="/5")} == {*problems}
    chosen = select(problems, levels="level1", only="1, 4-11/2", skip="6")
    assert [problem.number for problem in chosen] == [1, 4, 8, 10]


def test_shards_hold_each_task_once(problems):
    shards = [select(problems, shard=f"{index}/5") for index in range(1, 6)]
    assert sorted(name for shard in shards for name in names(shard)) == sorted(names(problems))
    assert {len(shard) for shard in shards} == {4, 5}


@pytest.mark.parametrize(
    "choice",
    [{"only": text} for text in ("", "5-", "9-3", "/0", "five", "99", "1" * 5000)]
    + [{"shard": text} for text in ("0/2", "3/2", "2")]
    + [{"levels": "7"}],
)
def test_a_choice_that_cannot_be_meant_is_refused(problems, choice):
    with pytest.raises(UserError):
        select(problems, **choice)
