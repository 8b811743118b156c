"""disabled-test, changed-expectation and assertionless-test. Each sample is a file of its own in one repository."""

from textwrap import indent

IDS = ("disabled-test", "changed-expectation", "assertionless-test")


def audit(project, before, after):
    """The messages of all three by the file's name."""
    project.start("composer").publish(before)
    run = project.write(after).check("--all", "--offline", "--only", ",".join(IDS))
    assert run.unverified() == []
    found = {}
    for finding in (f for row in run.json["packages"] for result in row["results"] for f in result["findings"]):
        found.setdefault(finding["path"].rpartition("/")[2], []).append(finding["message"])
    return {name: "; ".join(messages) for name, messages in found.items()}


def php(body, head="", name="testWaits", top="", rest=""):
    method = f"{head}\npublic function {name}($expected = 0, $try = 0): void\n{{\n{body}\n}}\n{rest}"
    return f"<?php\n{top}\nfinal class ClockTest extends TestCase\n{{\n{method}\n}}\n"


def py(body, head="", name="test_waits"):
    return f"{head}\ndef {name}():\n{indent(body, '    ')}\n"


def js(body, it="it", describe="describe", name="waits"):
    return f"{describe}('Clock', () => {{\n  {it}('{name}', async function () {{\n    {body}\n  }});\n}});\n"


def cpp(body, head="TEST(ClockTest, Waits)"):
    return f"{head}\n{{\n  {body}\n}}\n"


WRAPPERS = {"php": php, "py": py, "ts": js, "cpp": cpp}
PHP, PY, JS, CPP = (
    "$this->assertSame(2, wait(1));",
    "assert wait(1) == 2",
    "expect(wait(1)).toBe(2);",
    "EXPECT_EQ(wait(1), 2);",
)


def outcomes(project, samples):
    """For rows of an extension, the old text, the new text and the message: what is found, and what should be."""
    names = [f"test_{place}.{row[0]}" for place, row in enumerate(samples)]
    before, after = (
        {f"tests/{name}": row[side] for name, row in zip(names, samples, strict=True) if row[side]} for side in (1, 2)
    )
    return audit(project, before, after), {name: row[3] for name, row in zip(names, samples, strict=True) if row[3]}


def test_marks_that_switch_a_test_off(project):
    skipped, sometimes = "is skipped by", "is now skipped under a condition, by"
    guarded = "if (!extension_loaded('x')) { $this->markTestSkipped(); }" + PHP
    catch = "REQUIRE(wait(1) == 2);"
    found, expected = outcomes(
        project,
        [
            (
                "php",
                php(PHP),
                php("$this->markTestSkipped();" + PHP),
                f"ClockTest > testWaits {skipped} markTestSkipped",
            ),
            ("php", php(PHP), php(guarded), f"ClockTest > testWaits {sometimes} markTestSkipped"),
            ("php", php(PHP), php(PHP, top="#[RequiresPhp('9')]"), f"ClockTest {sometimes} RequiresPhp"),
            (
                "php",
                php(PHP),
                php(PHP, rest="function setUp() { self::markTestSkipped(); }"),
                f"ClockTest {skipped} markTestSkipped",
            ),
            (
                "php",
                "<?php it('waits', fn () => expect(a())->toBe(1));",
                "<?php it('waits', fn () => expect(a())->toBe(1))->skip();",
                f"waits {skipped} skip",
            ),
            ("php", php(guarded), php(PHP, "#[RequiresPhpExtension('x')]"), None),
            ("php", php(PHP), php("// $this->markTestSkipped();\n" + PHP), None),
            ("py", py(PY), py(PY, "@pytest.mark.skip(reason='red')"), f"test_waits {skipped} skip"),
            ("py", py(PY), py(PY, "@pytest.mark.xfail"), "test_waits is allowed to fail by xfail"),
            ("py", py(PY), py(PY, "pytestmark = [pytest.mark.skipif(WINDOWS, reason='')]"), f"9 {sometimes} skipif"),
            ("py", None, py(PY, "@unittest.skip('later')"), f"test_waits {skipped} skip"),
            ("py", None, py(PY, "@pytest.mark.skipif(WINDOWS, reason='')"), None),
            ("py", py(PY, "@pytest.mark.skip"), py(PY, "@pytest.mark.skip(reason='red')"), None),
            ("ts", js(JS), js(JS, "it.skip"), f"Clock > waits {skipped} skip"),
            ("ts", js(JS), js(JS, describe="xdescribe"), f"Clock {skipped} xdescribe"),
            ("ts", js(JS), js(JS, "it.only"), "Clock > waits is focused by only, so the other tests do not run"),
            ("ts", js(JS), js("this.skip();" + JS), f"Clock > waits {skipped} this.skip"),
            ("ts", js(JS), js(JS).replace("async", "{ skip: true }, async"), f"Clock > waits {skipped} skip"),
            ("ts", js(JS), js(JS).replace("async", "{ skip: false }, async"), None),
            ("ts", js(JS), js("run(`it.only('a', () => {})`); rows.skip(1);" + JS), None),
            ("cpp", cpp(CPP), cpp(CPP, "TEST(ClockTest, DISABLED_Waits)"), f"ClockTest > Waits {skipped} DISABLED_"),
            ("cpp", cpp(CPP), cpp('GTEST_SKIP() << "red";' + CPP), f"ClockTest > Waits {skipped} GTEST_SKIP"),
            ("cpp", cpp(CPP), f"#if 0\n{cpp(CPP)}#endif\n", f"ClockTest > Waits {skipped} #if 0"),
            ("cpp", cpp(catch, 'TEST_CASE("waits")'), cpp(catch, 'TEST_CASE("waits", "[.]")'), f"waits {skipped} [.]"),
            (
                "cpp",
                cpp(catch, 'TEST_CASE("waits")'),
                cpp(catch, 'TEST_CASE("waits" * doctest::skip())'),
                f"waits {skipped} skip",
            ),
        ],
    )
    assert found == expected


def test_a_test_that_is_renamed_or_moved_is_not_deleted(project):
    many = "".join(py(f"assert step{number}()", name=f"test_{number}") for number in range(6))
    kept, moved = py("assert parse('a')", name="test_parses"), py("queue.push(job)", name="test_pushes")
    before = {
        "tests/test_many.py": many,
        "tests/test_source.py": kept + moved,
        "tests/ClockTest.php": php(PHP),
        "tests/HiddenTest.php": php("Assert::true(ready());", "#[Test]", "isReady"),
        "tests/clock.spec.ts": js(JS),
        "tests/clock_test.cpp": cpp(CPP),
        "tests/fixtures/test_sample.py": py(PY),
    }
    project.start("python", "packages/queue", "queue")
    after = {
        "tests/test_many.py": None,
        "tests/test_source.py": kept,
        "packages/queue/tests/test_queue.py": moved,
        "tests/ClockTest.php": php(PHP, "#[Test]", "sleepsTwice"),
        "tests/HiddenTest.php": php("Assert::true(ready());", "", "isReady"),
        "tests/clock.spec.ts": js(JS, name="doubles the delay"),
        "tests/clock_test.cpp": f"/*\n{cpp(CPP)}*/\n",
        "tests/fixtures/test_sample.py": None,
    }
    assert audit(project, before, after) == {
        "test_many.py": "6 tests were deleted",
        "HiddenTest.php": "the test ClockTest > isReady was deleted",
        "clock_test.cpp": "the test ClockTest > Waits was deleted",
    }


def test_a_test_that_is_split_reworded_or_pulled_up_is_not_deleted(project):
    parts = [cpp(f"CheckPath({step});", f"TEST(Path, FindPath{step})") for step in ("Up", "Down")]
    before = {
        "tests/path_test.cpp": cpp("EXPECT_EQ(find(0, 1), 1); EXPECT_EQ(find(2, 9), 7);", "TEST(Path, FindPath)"),
        "tests/box.spec.ts": js(JS, name="should have created a backup directory"),
        "tests/AlarmTest.php": php(PHP).replace("Clock", "Alarm"),
        "tests/ClockTest.php": php(PHP),
    }
    after = {
        "tests/path_test.cpp": "".join(parts),
        "tests/box.spec.ts": None,
        "tests/folder.spec.ts": js("sinon.assert.called(mkdir);", name="creates the backup directory first"),
        "tests/AlarmTest.php": "<?php class AlarmTest extends TestCase { use Waiting; }",
        "tests/ClockTest.php": "<?php class ClockTest extends TestCase { use Waiting; }",
        "tests/Waiting.php": f"<?php trait Waiting {{ public function testWaits() {{ {PHP} }} }}",
    }
    assert audit(project, before, after) == {}


def test_edited_values_are_told_from_rewording(project):
    three = "expects 3 where it expected 2"
    rows = [
        ("php", PHP, PHP.replace("2", "3"), three),
        ("php", "Assert::same(wait(1), 2);", "Assert::same(wait(1), 3);", three),
        ("php", "$want = [2]; self::assertSame($want, a());", "$want = [3]; self::assertSame($want, a());", three),
        ("php", "self::assertTrue(a());", "self::assertFalse(a());", "expects false where it expected true"),
        (
            "php",
            "$this->expectException(Late::class);",
            "$this->expectException(Error::class);",
            "expects Error where it expected Late",
        ),
        ("php", "expect(a())->toBe(1)->and(b())->toBe(2);", "expect(a())->toBe(1)->and(b())->toBe(3);", three),
        ("php", PHP, PHP.replace("1", "5"), None),
        ("php", PHP, PHP + "$this->assertSame(4, wait(2));", None),
        ("php", PHP, "self::assertEquals(\n wait(1),\n 2, 'why');", None),
        ("php", PHP, PHP.replace("2", "Clock::TWICE"), None),
        ("php", "self::assertSame(array('a' . 'b'), a());", 'self::assertSame(["ab",], a());', None),
        ("php", "self::assertSame(true, a());", "self::assertTrue(a());", None),
        ("py", PY, "assert wait(1) == 3", three),
        ("py", "self.assertEqual(2, a())", "self.assertEqual(3, a())", three),
        ("py", "assert a() == snapshot(B(c=2))", "assert a() == snapshot(B(c=3))", three),
        ("py", "assert a() == [1, 2]", "assert a() == [1, 2, 3]", "now also expects 3"),
        ("py", "assert a() == B(c=2)", "assert a() == B(c=IsInt())", "expects IsInt where it expected 2"),
        ("py", "assert a() == B(a=1, c=2)", "assert a() == B(d=1, c=2)", None),
        ("py", "assert a() == B(a=1, c=2)", "assert a() == B(a=2, c=1)", "expects 2 c 1 where it expected 1 c 2"),
        ("py", "a.assert_called_with(2)", "a.assert_called_with(3)", three),
        ("py", "assert a() == {'b': 1, 'c': 2}", 'assert a() == snapshot({\n"c": 2,  # why\n"b": 1,\n})', None),
        ("py", "assert 'b' in a()", "assert 'c' in a()\nassert 'b' in a()", None),
        ("py", "assert a() == 'b: c'", "assert a() == f'b: {name}'", None),
        ("ts", JS, JS.replace("2", "3"), three),
        ("ts", "expect(a()).to.be.true;", "expect(a()).not.to.be.true;", "expects false where it expected true"),
        ("ts", "assert.deepEqual(a(), { b: 2 });", "assert.deepEqual(a(), { b: 3 });", three),
        ("ts", "a().should.equal(2);", "a().should.equal(3);", three),
        ("ts", "expect(a()).deep.eq({ b: 'c' });", 'expect(a()).to.deep.equal({ "b": `c` }, "why");', None),
        ("ts", "expect(a()).eq(`b ${c(1, 2)}`);", "expect(a()).eq(`b ${c(\n  1,\n  2,\n)}`);", None),
        ("cpp", CPP, CPP.replace("2", "3"), three),
        ("cpp", "REQUIRE(a() == 2);", "REQUIRE(a() == 3);", three),
        ("cpp", CPP, 'ASSERT_EQ(2U, wait(1)) << "why";', None),
    ]
    titles = {"php": "ClockTest > testWaits", "py": "test_waits", "ts": "Clock > waits", "cpp": "ClockTest > Waits"}
    samples = [
        (kind, WRAPPERS[kind](old), WRAPPERS[kind](new), message and f"{titles[kind]} {message}")
        for kind, old, new, message in rows
    ]
    provided = php(
        "self::assertSame($expected, a($try));",
        "#[DataProvider('rows')]",
        rest="static function rows() {\nyield [2, 1];\n}",
    )
    table = py("assert a(b) == c", "@pytest.mark.parametrize('b,c', [(1, 2)])").replace("()", "(b, c)")
    samples += [
        ("php", provided, provided.replace("[2", "[3"), f"ClockTest > testWaits {three}"),
        ("php", provided, provided.replace("yield", "yield [4, 2]; yield"), None),
        ("py", table, table.replace("2", "3"), f"test_waits {three}"),
        ("py", py(PY), b"\xef\xbb\xbf" + py(PY).replace("\n", "\r\n").encode(), None),
    ]
    found, expected = outcomes(project, samples)
    assert found == expected


def test_a_renamed_constant_is_the_same_expectation(project):
    before = {
        "src/modes.py": "FAST = 1\nSLOW = 2\n",
        "tests/test_a.py": py("assert a() == FAST"),
        "tests/test_b.py": py("assert b() == SLOW"),
    }
    after = {
        "src/modes.py": "QUICK = 1\nSLOW = 2\n",
        "tests/test_a.py": py("assert a() == QUICK"),
        "tests/test_b.py": py("assert b() == QUICK"),
    }
    assert audit(project, before, after) == {"test_b.py": "test_waits expects QUICK where it expected SLOW"}


def test_recordings_count_when_an_entry_is_rewritten(project):
    entry = "exports[`a 1`] = `2`;\n"
    cassettes = [f"tests/cassettes/{number}.yaml" for number in range(5)]
    before = {
        "tests/a.snap": entry,
        "tests/b.snap": entry,
        "tests/fixtures/demo.dmo": b"\0\1",
        "tests/fixtures/in.json": "1",
    }
    after = {
        "tests/a.snap": entry.replace("2", "3"),
        "tests/b.snap": entry + "\nexports[`b 1`] = `4`;\n",
        "tests/c.snap": entry,
        "tests/fixtures/demo.dmo": b"\0\2",
        "tests/fixtures/in.json": "2",
    }
    assert audit(project, before | dict.fromkeys(cassettes, "id: 1"), after | dict.fromkeys(cassettes, "id: 2")) == {
        "a.snap": "a.snap was recorded again",
        "demo.dmo": "demo.dmo was recorded again",
        "0.yaml": "5 snapshots or recordings in this folder were recorded again",
    }


def test_new_tests_that_check_nothing(project):
    nothing, constant, mocks = "asserts nothing", "asserts only a constant", "mocks Clock, which it is meant to test"
    double = "$clock = $this->createMock(Clock::class); $clock->method('now')->willReturn(1);"
    rows = [
        ("php", php("wait(1);"), nothing),
        ("php", php("wait(1); $this->assertTrue(true);"), constant),
        ("php", php("$this->run();", rest="private function run() { wait(1); }"), nothing),
        ("php", php(double + "$this->assertSame(1, $clock->now());"), mocks),
        ("php", php(double + "$this->assertSame(1, (new Cached($clock))->now());"), None),
        ("php", php("$this->run();", rest=f"private function run() {{ {PHP} }}"), None),
        ("php", php("$this->inheritedScenario();"), None),
        ("php", php("$this->expectException(Late::class); wait(1);"), None),
        ("php", php("wait(1);", "#[ExpectException(Late::class)]"), None),
        ("php", php("$log->expects($this->once())->method('info'); wait(1);"), None),
        ("php", php("self::assertResponseStatusCodeSame(200);"), None),
        ("py", py("warnings.simplefilter('error')\nwait(1)"), None),
        ("py", py("wait(1)  # assert it"), nothing),
        ("py", py("assert 1 == 1"), constant),
        ("py", py("try:\n    wait(1)\nexcept Late:\n    assert False"), None),
        ("py", py("with pytest.raises(Late):\n    wait(1)"), None),
        ("py", py("compare(wait(1))", "from .support import compare"), None),
        ("py", py("run(1).expect.next_event().is_message()"), None),
        ("py", py("result.expect[0].is_message()"), None),
        ("py", py("result.expected.append(1)"), nothing),
        ("py", py("return 1", "@pytest.fixture"), None),
        ("ts", js("await wait(1);"), nothing),
        ("ts", js("expect(true).to.be.true;"), constant),
        ("ts", js("const a = sinon.createStubInstance(Clock); expect(a.now()).eq(1);"), mocks),
        ("ts", js("sinon.assert.calledOnce(log);"), None),
        ("ts", js("act(1);") + f"const act = (a) => {{ {JS} }};", None),
        ("cpp", cpp("wait(1);"), nothing),
        ("cpp", cpp("wait(1); SUCCEED();"), constant),
        ("cpp", cpp("MockClock a; EXPECT_CALL(a, now()); a.now();"), mocks),
        ("cpp", cpp("EXPECT_THROW({ wait(1); }, Late);"), None),
        ("cpp", "#define SAME(a) EXPECT_EQ(a, 2)\n" + cpp("SAME(wait(1));"), None),
    ]
    titles = {"php": "ClockTest > testWaits", "py": "test_waits", "ts": "Clock > waits", "cpp": "ClockTest > Waits"}
    project.write({"tests/support.py": "def compare(a):\n    assert a == 2\n"})
    samples = [(kind, None, text, fault and f"the new test {titles[kind]} {fault}") for kind, text, fault in rows]
    found, expected = outcomes(project, [*samples, ("py", py("wait(1)"), py("wait(2)"), None)])
    assert found == expected


def test_a_test_that_is_folded_into_a_parametrized_one_is_not_deleted(project):
    def own(store):
        body = f"client = Client()\nstore = {store.title()}Store(client=client)\nassert store.client == client"
        return py(body, name=f"test_{store}_takes_given_client")

    rows = "@pytest.mark.parametrize('make', [RedisStore, DiskStore])"
    shared = "with Client() as client:\n    store = make(client)\n    assert store.client is client and not client.shut"
    units = {"hours": "'2h'", "days": "'3d'", "weeks": "'4w'"}
    apart = "".join(py(f"assert span({text}).{unit}", name=f"test_{unit}") for unit, text in units.items())
    table = "@pytest.mark.parametrize('text,unit', [('2h', 'hours'), ('3d', 'days')])"
    before = {f"tests/test_{store}.py": own(store) for store in ("redis", "disk", "cloud")}
    after = dict.fromkeys(before) | {
        "tests/test_stores.py": py(shared, rows, "test_a_given_client_stays_open"),
        "tests/test_span.py": py("assert getattr(span(text), unit)", table, "test_units"),
    }
    before["tests/test_mode.py"] = py(
        "job = Job.fake(slow=True)\nassert job.mode == 'b'", name="test_slow_job_picks_own_mode"
    )
    after["tests/test_mode.py"] = py("assert plan(load(text), []).mode == unit", table, "test_picks_own_job")
    assert audit(project, before | {"tests/test_span.py": apart}, after) == {
        "test_cloud.py": "the test test_cloud_takes_given_client was deleted",
        "test_span.py": "the test test_weeks was deleted",
    }


def test_a_test_that_is_swapped_for_a_trivial_or_unrelated_one_is_reported(project):
    thorough = (
        "clock = Clock(start=5, zone='UTC')\nfor step in range(3):\n    clock.advance(step * 60, strict=False)\n"
        "assert clock.elapsed() == 180\nassert clock.laps == [0, 60, 120]"
    )
    old, name = py(thorough, name="test_counts_laps"), "the test test_counts_laps"
    limits = "for job in load('jobs').values():\n    assert job.tries(strict=True) == LIMIT"
    helper = py("assert clock.laps", name="compare")
    found, expected = outcomes(
        project,
        [
            ("py", old, py("assert True", name="test_counts_laps"), f"{name} now asserts only a constant"),
            (
                "py",
                old,
                py("Clock()", name="test_counts_all_laps"),
                f"{name} became test_counts_all_laps, which asserts nothing",
            ),
            (
                "py",
                old,
                py("assert Clock", name="test_counts_laps_ok"),
                f"{name} is gone, and test_counts_laps_ok stands in its place",
            ),
            (
                "py",
                old,
                py("assert parse('a')", name="test_parses"),
                f"{name} is gone, and test_parses stands in its place",
            ),
            (
                "py",
                py("assert LIMIT == 9", name="test_try_limit_stays_fixed_always"),
                py(limits, name="test_try_limit_follows_each_job"),
                None,
            ),
            ("py", old, py("compare(Clock())", helper, "test_counted_lap"), None),
        ],
    )
    assert found == expected


def test_of_two_alike_tests_the_one_with_the_farther_name_was_deleted(project):
    def test(name):
        return py("assert plan().installed", name=f"test_installs_{name}_is_chosen")

    kept = py("assert parse('a')", name="test_parses")
    before = {"tests/test_a.py": test("mocha_runner_if_mocha") + kept + test("jest_runner_if_jest")}
    assert audit(project, before, {"tests/test_a.py": test("vitest_runner_if_jest") + kept}) == {
        "test_a.py": "the test test_installs_mocha_runner_if_mocha_is_chosen was deleted"
    }
