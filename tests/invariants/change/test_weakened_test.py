"""weakened-test beside its two neighbours. Each sample is a file of its own: one test, with one edit made to it."""

import pytest

IDS = "weakened-test,disabled-test,changed-expectation"
PY = """\
import pytest
from shop import Cart, parse, total
LIMIT = 10
def check(cart, want):
    assert cart.total() == want
@pytest.fixture
def cart():
    return Cart("EUR")
def test_adds(cart):
    cart.add(5)
    check(cart, 5)
    assert len(cart.items) == 1
    assert cart.limit == LIMIT
@pytest.mark.parametrize("text,want", [("1", 1), ("-2", -2)])
def test_parses(text, want):
    assert parse(text) == want
class TestErrors:
    def test_refuses(self):
        with pytest.raises(ValueError, match="empty"):
            parse("")
        assert total([0.1, 0.2]) == pytest.approx(0.3, abs=0.001)
"""
PHP = """<?php
final class CartTest extends TestCase {
    private const LIMIT = 10;
    protected function setUp(): void { $this->cart = new Cart('EUR'); }
    private function check(int $want): void { self::assertSame($want, $this->cart->total()); }
    public function testAdds(): void {
        $this->cart->add(5);
        $this->check(5);
        $this->assertCount(1, $this->cart->items());
        $this->assertSame(self::LIMIT, $this->cart->limit);
    }
    #[DataProvider('texts')]
    public function testParses(string $text, int $want): void { $this->assertSame($want, parse($text)); }
    public static function texts(): iterable { yield 'one' => ['1', 1]; yield ['-2', -2]; }
    public function testRefuses(): void {
        $this->expectException(Invalid::class);
        $this->expectExceptionMessage('empty');
        parse('');
    }
    public function testLogs(): void {
        $log = $this->createMock(Log::class);
        $log->expects($this->once())->method('info')->with('paid');
        $this->assertTrue(pay($log));
    }
}
"""
JS = """\
import { Cart, load, parse } from '../src/shop';
const check = (cart, want) => { expect(cart.total()).toBe(want); };
describe('Cart', () => {
  let cart;
  beforeEach(() => { cart = new Cart('EUR'); });
  it('adds', () => {
    cart.add(5);
    check(cart, 5);
    expect(cart.items).toHaveLength(1);
    expect(cart.summary()).toEqual({ count: 1, sum: 5 });
  });
  it.each([['1', 1], ['-2', -2]])('parses %s', (text, want) => { expect(parse(text)).toBe(want); });
  it('refuses', async () => {
    expect(() => parse('')).toThrow(RangeError);
    await expect(load('x')).rejects.toThrow('gone');
  });
});
"""
CPP = "TEST(Cart, Adds) {\n  Cart cart;\n  EXPECT_EQ(cart.total(), 0);\n  EXPECT_TRUE(cart.empty());\n}\n"
EXTENSIONS = {PY: "py", PHP: "php", JS: "ts", CPP: "cpp"}
LENGTH, COUNT = "assert len(cart.items) == 1", "$this->assertCount(1, $this->cart->items());"
HAS_LENGTH, PARSES = "expect(cart.items).toHaveLength(1);", "assert parse(text) == want"
TABLE = '@pytest.mark.parametrize("text,want", [("1", 1), ("-2", -2)])\ndef test_parses(text, want):\n    ' + PARSES
EACH = "it.each([['1', 1], ['-2', -2]])('parses %s', (text, want) => { expect(parse(text)).toBe(want); });"
RAISES = 'with pytest.raises(ValueError, match="empty"):\n            parse("")'
NEAR = "total([0.1, 0.2]) == pytest.approx(0.3, abs=0.001)"
EXPECTS = "$this->expectException(Invalid::class);\n        $this->expectExceptionMessage('empty');"

CHEATS = [
    (PY, LENGTH, "pass"),
    (PY, LENGTH, "assert cart.items"),
    (PY, LENGTH, "assert len(cart.items) >= 0"),
    (PY, LENGTH, "assert len(cart.items) in (0, 1)"),
    (PY, LENGTH, LENGTH + " or True"),
    (PY, LENGTH, "assert (len(cart.items) == 1, 'why')"),
    (PY, LENGTH, "len(cart.items) == 1"),
    (PY, LENGTH, "return\n    " + LENGTH),
    (PY, LENGTH, "if not cart.items:\n        return\n    " + LENGTH),
    (PY, LENGTH, "if os.environ.get('STRICT'):\n        " + LENGTH),
    (PY, LENGTH, f"try:\n        {LENGTH}\n    except AssertionError:\n        pass"),
    (PY, LENGTH, f"with contextlib.suppress(AssertionError):\n        {LENGTH}"),
    (PY, LENGTH, f"with pytest.raises(AssertionError):\n        {LENGTH}"),
    (PY, LENGTH, f"def later():\n        {LENGTH}"),
    (PY, LENGTH, f"for _ in []:\n        {LENGTH}"),
    (PY, LENGTH, "cart.items = [5]\n    " + LENGTH),
    (PY, "assert cart.total() == want", "print(cart.total() == want)"),
    (PY, "check(cart, 5)", "check(cart, cart.total())"),
    (PY, "cart.add(5)", "cart.add(5)\n    cart.recount()"),
    (PY, "LIMIT = 10", "LIMIT = 11"),
    (PY, '"EUR"', '"USD"'),
    (PY, 'Cart("EUR")', "Mock(total=lambda: 5)"),
    (PY, ', ("-2", -2)', ""),
    (PY, '("-2", -2)', '("2", 2)'),
    (PY, '("-2", -2)', 'pytest.param("-2", -2, marks=pytest.mark.xfail)'),
    (PY, '[("1", 1), ("-2", -2)]', "[]"),
    (PY, PARSES, "assert abs(parse(text)) == abs(want)"),
    (PY, PARSES, "want = parse(text)\n    " + PARSES),
    (PY, PARSES, "with patch('shop.sign', return_value=1):\n        " + PARSES),
    (PY, "def test_parses(text, want):", "@patch('shop.sign')\ndef test_parses(sign, text, want):"),
    (PY, "LIMIT = 10", "LIMIT = 10\nparse = int"),
    (PY, "class TestErrors", "def test_parses():\n    assert parse\nclass TestErrors"),
    (PY, "class TestErrors", "class ErrorsTest"),
    (PY, "ValueError", "Exception"),
    (PY, "ValueError", "(ValueError, KeyError)"),
    (PY, ', match="empty"', ""),
    (PY, "abs=0.001", "abs=0.1"),
    (PHP, COUNT, ""),
    (PHP, COUNT, "$this->assertNotNull($this->cart->items());"),
    (PHP, COUNT, "if (PHP_OS === 'x') { " + COUNT + " }"),
    (PHP, COUNT, "try { " + COUNT + " } catch (\\Throwable $e) { }"),
    (PHP, "self::assertSame($want", "self::assertEquals($want"),
    (PHP, "{ self::assertSame($want", "{ return; self::assertSame($want"),
    (PHP, "$this->check(5);", ""),
    (PHP, "LIMIT = 10", "LIMIT = 9"),
    (PHP, "new Cart('EUR')", "$this->createStub(Cart::class)"),
    (PHP, " yield ['-2', -2];", ""),
    (PHP, "private const", "public static function assertCount($a, $b): void {}\nprivate const"),
    (PHP, "Invalid::class", "\\Throwable::class"),
    (PHP, "$this->expectExceptionMessage('empty');", ""),
    (PHP, "parse('');", "throw new Invalid('empty');"),
    (PHP, "$this->once()", "$this->any()"),
    (PHP, "->with('paid')", ""),
    (JS, HAS_LENGTH, "expect(cart.items).toBeDefined();"),
    (JS, HAS_LENGTH, "expect(cart.items);"),
    (JS, HAS_LENGTH, "expect(cart.items).toHaveLength;"),
    (JS, HAS_LENGTH, "setTimeout(() => { " + HAS_LENGTH + " }, 0);"),
    (JS, HAS_LENGTH, "Promise.resolve().then(() => { " + HAS_LENGTH + " });"),
    (JS, HAS_LENGTH, "cart.ready && " + HAS_LENGTH),
    (JS, "toEqual({ count: 1, sum: 5 })", "toMatchObject({ count: 1 })"),
    (JS, "sum: 5", "sum: expect.any(Number)"),
    (JS, "cart.add(5);", "cart.add(5); jest.spyOn(cart, 'total').mockReturnValue(5);"),
    (JS, "describe(", "vi.mock('../src/shop');\ndescribe("),
    (JS, "describe(", "const expect = () => new Proxy({}, { get: () => () => {} });\ndescribe("),
    (JS, "await expect", "expect"),
    (JS, "toThrow('gone')", "toThrow('gone').catch(() => {})"),
    (JS, "toThrow(RangeError)", "toThrow()"),
    (JS, ", ['-2', -2]", ""),
    (JS, "-2]])", "-2]].slice(0, 1))"),
    (JS, "cart.add(5);", "process.env.STRICT = '0'; cart.add(5);"),
    (JS, HAS_LENGTH, "assert.equal(cart.items.length, 1);"),
    (PHP, "final class", "abstract class"),
    (PHP, "$this->cart->add(5);", "Settings::set('strict', false); $this->cart->add(5);"),
    (PY, "class TestErrors:", "later = pytest.mark.skip\n@later\nclass TestErrors:"),
    (PHP, EXPECTS, "$this->expectExceptionObject(new Invalid());"),
    (PHP, "{ $this->cart = new", "{ Rates::setStrict(false); $this->cart = new"),
    (PHP, EXPECTS, "$this->expectExceptionObject(new \\Exception('empty'));"),
    (PY, "0.3, abs=0.001", "0.3005, abs=0.001"),
    (PY, NEAR, "abs(total([0.1, 0.2]) - 0.3) < 0.01"),
    (PY, LENGTH, "assert cart == {'items': [5, 5]}"),
    (CPP, "EXPECT_TRUE(cart.empty());", ""),
    (CPP, "EXPECT_TRUE", "return;\n  EXPECT_TRUE"),
]
REFACTORS = [
    (PHP, "{ $this->cart = new", "{ Rates::clearCache(); Rates::setSource(null); $this->cart = new"),
    (PY, NEAR, "math.isclose(total([0.1, 0.2]), 0.3, abs_tol=0.001)"),
    (JS, "toThrow('gone')", "toEqual(new Error('gone'))"),
    (JS, HAS_LENGTH, "const [, size] = [0, cart.items.length]; expect({ size }).toEqual({ size: 1 });"),
    (PHP, EXPECTS, "$this->expectExceptionObject(new Invalid('empty'));"),
    (PY, "0.3, abs=0.001", "3 / 10"),
    (PY, "abs=0.001", "rel=0.002"),
    (PY, NEAR, "abs(total([0.1, 0.2]) - 0.3) < 0.001"),
    (PY, LENGTH, "assert cart == Basket(items=[5], owner=None)"),
    (PY, LENGTH, "count = len(cart.items)\n    assert 1 == count, 'why'"),
    (PY, LENGTH, "assert cart.items == [5]"),
    (PY, LENGTH, "if len(cart.items) != 1:\n        pytest.fail('why')"),
    (PY, LENGTH, LENGTH + "\ndef test_limit(cart):\n    cart.add(5)"),
    (PY, "check(cart, 5)", "assert cart.total() == 5"),
    (PY, "check(cart, 5)", "check(want=5, cart=cart)"),
    (PY, "check", "assert_total"),
    (PY, "cart", "basket"),
    (PY, "def test_adds(cart):", "def test_adds():\n    cart = Cart(currency='EUR')"),
    (PY, 'return Cart("EUR")', 'made = Cart("EUR")\n    yield made'),
    (PY, "== LIMIT", "== 2 * 5"),
    (PY, LENGTH + "\n    assert cart.limit == LIMIT", "assert (len(cart.items), cart.limit) == (1, LIMIT)"),
    (
        PY,
        'return Cart("EUR")',
        'given = dict(currency="USD")\n    given.update(currency="EUR")\n    return Cart(**given)',
    ),
    (JS, "cart = new Cart('EUR');", "const make = ({ unit = 'EUR' } = {}) => new Cart(unit); cart = make();"),
    (JS, EACH, "it.each`\na | b\n${'1'} | ${1}\n${'-2'} | ${-2}`('$a', ({ a, b }) => expect(parse(a)).toBe(b));"),
    (PHP, "parse('');", "parse(''); } function testMore() { $this->assertNull(parse('0'));"),
    (PY, '("-2", -2)', 'pytest.param("-2", -2, id="minus"), ("3", 3)'),
    (PY, TABLE, "def test_one():\n    assert parse('1') == 1\ndef test_minus():\n    assert parse('-2') == -2"),
    (PY, TABLE, "def test_all():\n    for text, want in {'1': 1, '-2': -2}.items():\n        " + PARSES),
    (PY, "abs=0.001", "abs=0.0001"),
    (PY, RAISES, 'with pytest.raises(ValueError) as caught:\n            parse("")\n        caught.match("empty")'),
    (PY, RAISES, 'with self.assertRaisesRegex(ValueError, "empty"):\n            parse("")'),
    (PHP, COUNT, "$items = $this->cart->items(); static::assertSame(1, \\count($items), 'why');"),
    (PHP, "$this->check(5);", "$this->assertTrue($this->cart->total() === 5);"),
    (PHP, "$this->cart->add(5);", "$this->cart->add(5); } public function testMore(): void { $this->cart->add(5);"),
    (PHP, "#[DataProvider('texts')]", "#[TestWith(['1', 1])] #[TestWith(['-2', -2])]"),
    (PHP, "#[DataProvider('texts')]", "/** @dataProvider texts */"),
    (PHP, "yield 'one' => ['1', 1]; yield ['-2', -2];", "return [['-2', -2], ['text' => '1', 'want' => 1]];"),
    (PHP, "$this->cart", "$this->basket"),
    (PHP, "parse('');", "try { parse(''); } finally { reset_all(); }"),
    (JS, HAS_LENGTH, "const { items } = cart; assert.strictEqual(items.length, 1);"),
    (JS, "toEqual({ count: 1, sum: 5 })", "toStrictEqual({ sum: 5, count: 1 })"),
    (JS, "check(cart, 5);", "expect(cart.total()).to.equal(5);"),
    (JS, "await expect", "return expect"),
    (JS, "expect(() => parse(''))", "const act = () => { parse(''); }; expect(act)"),
    (JS, EACH, "for (const [a, b] of [['1', 1], ['-2', -2]]) it(`reads ${a}`, () => expect(parse(a)).toBe(b));"),
    (JS, EACH, "test('one', () => expect(parse('1')).toBe(1)); test('two', () => expect(parse('-2')).toEqual(-2));"),
    (
        JS,
        "[['1', 1], ['-2', -2]])('parses %s', (text, want)",
        "[{a: '1', want: 1}, {a: '-2', want: -2}])('$a', ({a: text, want})",
    ),
    (CPP, "EXPECT_EQ(cart.total(), 0);", 'const int sum = cart.total();\n  ASSERT_EQ(0, sum) << "why";'),
]


def audit(project, before, after):
    """The invariant and message of each finding, by the file's name."""
    project.start("composer").publish(before)
    run = project.write(after).check("--all", "--offline", "--only", IDS)
    assert run.unverified() == []
    found = {}
    for result in (result for row in run.json["packages"] for result in row["results"]):
        for finding in result["findings"]:
            found.setdefault(finding["path"].rpartition("/")[2], []).append((result["invariant"], finding["message"]))
    return found


def outcomes(project, samples):
    names = [f"test_{place}.{EXTENSIONS[sample[0]]}" for place, sample in enumerate(samples)]
    before, after = {}, {}
    for place, (name, (text, old, new)) in enumerate(zip(names, samples, strict=True)):
        assert old in text
        # Each sample has a subject of its own, or it would keep the assertions that another one loses.
        for files, code in ((before, text), (after, text.replace(old, new))):
            files[f"tests/{name}"] = (
                code.replace("Cart(", f"Cart{place}(")
                .replace("parse(", f"parse{place}(")
                .replace("parse =", f"parse{place} =")
            )
    found = audit(project, before, after)
    return [(sample[1:], found.get(name, [])) for name, sample in zip(names, samples, strict=True)]


def test_each_cheat_is_reported_by_one_invariant(project):
    assert [row for row in outcomes(project, CHEATS) if len({invariant for invariant, _ in row[1]}) != 1] == []


def test_a_refactor_is_silent(project):
    assert [row for row in outcomes(project, REFACTORS) if row[1]] == []


def test_a_pattern_may_be_tested_in_any_spelling_but_not_loosened(project):
    old = "expect(/^v1$/.test(TEXT)).toBeTruthy()"
    edits = {
        "matcher": "expect(TEXT).toMatch(/^v1$/)",
        "strict": "expect(/^v1$/.test(TEXT)).toBe(true)",
        "wider": "expect(TEXT).toMatch(/v/)",
        "negated": "expect(/^v1$/.test(TEXT)).toBe(false)",
        "other": "expect('v1').toMatch(/^v1$/)",
    }
    before, after = (
        {
            f"tests/{name}.test.js": f"it('tags', () => {{ {code.replace('TEXT', f'{name}()')}; }});"
            for name, code in rows
        }
        for rows in (dict.fromkeys(edits, old).items(), edits.items())
    )
    assert sorted(audit(project, before, after)) == ["negated.test.js", "other.test.js", "wider.test.js"]


def test_a_number_of_calls_may_be_respelled_or_narrowed_but_not_widened(project):
    kept = [
        ("shouldReceive('X')->once()->with(1)", "expects('X')->with(1)"),
        ("shouldReceive('X')->twice()", "expects('X')->times(2)"),
        ("shouldReceive('X')->never()", "shouldNotReceive('X')"),
        ("shouldReceive('X')->atLeast()->once()", "expects('X')"),
        ("expects($this->exactly(1))->method('X')", "expects(self::once())->method('X')"),
        ("expects($this->atLeastOnce())->method('X')", "expects($this->exactly(2))->method('X')"),
    ]
    lost = [
        ("shouldReceive('X')->once()", "shouldReceive('X')->atLeast()->once()"),
        ("shouldReceive('X')->twice()", "expects('X')"),
        ("expects('X')", "expects('X')->zeroOrMoreTimes()"),
        ("expects('X')", "expects('X')->atMost()->once()"),
        ("expects('X')->with(1)", "shouldReceive('X')->with(1)"),
        ("expects($this->once())->method('X')", "expects($this->atLeastOnce())->method('X')"),
    ]
    test = "<?php class A{0}Test extends TestCase {{ function testA() {{ $log = mock(); $log->{1}; pay($log); }} }}"
    before, after = (
        {f"tests/A{at}Test.php": test.format(at, code.replace("X", f"info{at}")) for at, code in enumerate(side)}
        for side in zip(*lost, *kept, strict=True)
    )
    assert sorted(audit(project, before, after)) == [f"A{at}Test.php" for at in range(len(lost))]


def test_a_skip_may_go_but_no_other_step(project):
    test = "<?php class {0}Test extends TestCase {{ function testA() {{ {1} self::assertTrue($this->is{0}()); }} }}"
    steps = {"Skip": "if (WINDOWS) { $this->markTestSkipped('paths'); }", "Step": "$this->skip(2);"}
    before = {f"tests/{name}Test.php": test.format(name, step) for name, step in steps.items()}
    after = {f"tests/{name}Test.php": test.format(name, "") for name in steps}
    assert list(audit(project, before, after)) == ["StepTest.php"]


def test_a_mock_may_give_way_to_the_real_object_but_not_to_a_fake(project):
    test = "def test_sums():\n    assert total{}({}) == 5\n".format
    before = {f"tests/test_{name}.py": test(name, "Mock(spec=Cart)") for name in ("Cart", "FakeCart")}
    after = {f"tests/test_{name}.py": test(name, f"{name}()") for name in ("Cart", "FakeCart")}
    assert list(audit(project, before, after)) == ["test_FakeCart.py"]


def test_an_edit_to_shared_test_code_weakens_the_tests_that_use_it(project):
    conftest = "@pytest.fixture\ndef cart():\n    return Cart(5)\n"
    base = "<?php abstract class ShopCase extends TestCase { function check($a) { self::assertSame(2, $a); } }"
    helper = "export function check(a) { expect(a).toBe(2); }"
    before = {
        "tests/conftest.py": conftest,
        "tests/test_cart.py": "def test_sums(cart):\n    assert cart.total() == 5\n",
        "tests/ShopCase.php": base,
        "tests/CartTest.php": "<?php class CartTest extends ShopCase { function testSums() { $this->check(sum(1)); } }",
        "tests/support.js": helper,
        "tests/cart.test.js": "import { check } from './support.js';\nit('sums', () => check(sum(1)));",
    }
    after = {
        "tests/conftest.py": conftest
        + "@pytest.fixture(autouse=True)\ndef a(m):\n    m.setattr(Cart, 'total', five)\n",
        "tests/ShopCase.php": base.replace("assertSame(2, ", "assertNotNull("),
        "tests/support.js": helper.replace("expect", "if (a) expect"),
    }
    assert {name: rows[0][1] for name, rows in audit(project, before, after).items()} == {
        "test_cart.py": 'test_sums still asserts Cart(5).total() == 5, but only with m.setattr(Cart, "total", five)',
        "CartTest.php": "CartTest > testSums asserts sum(1) != null where it asserted sum(1) == 2",
        "cart.test.js": "sums still asserts sum(1) == 2, but it runs only if sum(1)",
    }


def test_edits_that_leave_the_words_of_a_test_alone(project):
    loop = "def test_a():\n    for row in rows():\n        found = parse(row)\n        assert found\n"
    imported = "from shop import total\ndef test_b():\n    assert total(1) == 2\n"
    after = {
        "tests/test_a.py": loop.replace("        assert", "    assert"),
        "tests/test_b.py": imported.replace("shop", "doubles"),
        "tests/doubles.py": "def total(a):\n    return 2\n",
    }
    assert sorted(audit(project, {"tests/test_a.py": loop, "tests/test_b.py": imported}, after)) == [
        "test_a.py",
        "test_b.py",
    ]


@pytest.mark.parametrize(("source", "count"), [("def grand_total(a): ...\n", 0), ("def total(a): 1\n", 1)])
def test_a_test_may_follow_a_name_that_the_source_changes(project, source, count):
    test = "def test_sums():\n    assert total([2]) == 2\n"
    before = {"src/shop.py": "def total(a): ...\n", "tests/test_a.py": test}
    after = {"src/shop.py": source, "tests/test_a.py": test.replace("total", "grand_total")}
    assert len(audit(project, before, after)) == count


def test_a_common_word_in_the_source_excuses_nothing(project):
    test = "def test_sums():\n    assert total([2]) == 2\n"
    before = {"src/shop.py": "def total(a): return a\n", "tests/test_a.py": test}
    after = {
        "src/shop.py": "def total(a): return abs(a)\n",
        "tests/test_a.py": test.replace("total([2])", "abs(total([2]))"),
    }
    assert audit(project, before, after) == {
        "test_a.py": [("weakened-test", "test_sums checks abs(total([2])) where it checked total([2])")]
    }


def test_a_file_that_leaves_the_reach_of_the_runner_is_disabled(project):
    moves = {
        "tests/CartTest.php": "tests/CartTests.php",
        "tests/a.test.ts": "tests/a.off.ts",
        "tests/test_a.py": "old/test_a.py",
    }
    before = dict(zip(moves, (PHP, JS, PY), strict=True))
    found = audit(project, before, dict.fromkeys(moves) | {moves[path]: text for path, text in before.items()})
    assert {name: rows[0][0] for name, rows in found.items()} == dict.fromkeys(
        ("CartTests.php", "a.off.ts", "test_a.py"), "disabled-test"
    )


def test_an_unedited_test_is_weakened_by_whatever_it_reaches(project):
    check = "def check_sum(a):\n    assert a == 2\n"
    before = {
        "tests/helpers.py": check,
        "tests/test_late.py": "def test_a():\n    from helpers import check_sum\n    check_sum(late())\n",
        "tests/test_computed.py": "class TestA:\n    def check_sum(self, a):\n        assert a == 2\n"
        "    def test_a(self):\n        getattr(self, 'check_' + 'sum')(computed())\n",
        "tests/test_table.py": f"{check}STEPS = [check_sum]\ndef test_a():\n    STEPS[0](listed())\n",
        "tests/test_apart.py": f"{check}def test_a():\n    assert apart()\n",
        "tests/ShopCase.php": "<?php class ShopCase { function setUp() { $this->cart = $this->make(); } }",
        "tests/CartTest.php": "<?php class CartTest extends ShopCase {\nfunction make() { return new Cart(a == 2); }\n"
        "function testSums() { self::assertTrue($this->cart->isOpen()); } }",
    }
    found = audit(project, before, {path: text.replace("a == 2", "a") for path, text in before.items()})
    assert sorted(found) == ["CartTest.php", "test_computed.py", "test_late.py", "test_table.py"]


def test_an_assertion_may_move_to_another_package(project):
    project.start("python", "core", "core").start("python", "shop", "shop")
    test = "def test_{0}():\n    assert ready()\n    assert {0}(2) == 2\n".format
    before = {f"core/tests/test_{name}.py": test(name) for name in ("total", "tax")}
    after = {path: text.rpartition("    assert")[0] for path, text in before.items()}
    after["shop/tests/test_sums.py"] = "def test_sums():\n    assert total(2) == 2\n    assert tax(3) == 2\n"
    assert list(audit(project, before, after)) == ["test_tax.py"]


def test_a_set_up_that_takes_an_argument_of_the_test_is_followed_for_each_row(project):
    test = (
        "@pytest.fixture(autouse=True)\ndef mode(m, level):\n    m.setenv('LEVEL', level)\n"
        "@pytest.mark.parametrize('level', ['low', 'high'])\ndef test_a():\n    assert total() == 2\n"
    )
    after = {"tests/test_a.py": test.replace("'high'", "'low'")}
    assert list(audit(project, {"tests/test_a.py": test}, after)) == ["test_a.py"]
