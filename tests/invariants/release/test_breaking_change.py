"""Which releases are held to an API, and what counts as a break in PHP."""

import pytest

BREAKS = {
    "class A {function f(){} const X=1;}": ("", "Acme\\A was removed"),
    "class A {function f(){}}": ("class A {}", "A::f() was removed"),
    "class A {public function f(){}}": ("class A {protected function f(){}}", "A::f() went from public to protected"),
    "class A {protected $p;}": ("class A {}", "A::$p was removed"),
    "class A {function __construct(public int $p){}}": (
        "class A {function __construct(int $p){}}",
        "A::$p was removed",
    ),
    "class A {public int $p;}": ("class A {public readonly int $p;}", "A::$p became read-only"),
    "class A {const X=1, Y=2;}": ("class A {const X=1;}", "A::Y was removed"),
    "abstract class ATest extends TestCase {function f(){}}": (
        "abstract class ATest extends TestCase {function f($a){}}",
        "ATest::f() now requires the parameter $a",
    ),
    "enum A {case X; case Y;}": ("enum A {case X;}", "A::Y was removed"),
    "function f($a){}": ("function f($a, $b){}", "Acme\\f() now requires the parameter $b"),
    "function f($a, $b=1, $c=2){}": ("function f($a, $c=2){}", "Acme\\f() lost the parameter $b"),
    "function f($a=1){}": ("function f($a){}", "Acme\\f() now requires the parameter $a"),
    "function f(?int $a){}": ("function f(int $a){}", "Acme\\f() changed the type of $a from int|null to int"),
    "function f(): int {}": ("function f(): ?int {}", "Acme\\f() changed its return type from int to int|null"),
    "function f(int $a, int $b){}": (
        "function f(int $b, int $a){}",
        "Acme\\f() moved the parameter $a from position 1",
    ),
    "class A {protected function f(){}}": ("final class A {}", "A became final"),
    "class A {}": ("abstract class A {abstract function f();}", "A became abstract"),
    "final class A {}": (
        "final class A {function __construct($a){}}",
        "A::__construct() now requires the parameter $a",
    ),
    "class A {const X=1;}": ("/** @internal */ class A {}", "A is now tagged as internal"),
    "interface A {} interface B extends A {}": (
        "interface A {function f();} interface B extends A {}",
        "A::f() must now be implemented",
    ),
    "interface A {function f();}": ("interface A {function f($a=1);}", "A::f() has the new parameter $a, which breaks"),
    "interface A {function f(): ?int;}": ("interface A {function f(): int;}", "A::f() changed its return type"),
    "interface A {function f();} class B implements A {function f(){}}": (
        "interface A {} class B implements A {}",
        "A::f() was removed",
    ),
    "interface A {} class B implements A {}": ("class B {}", "Acme\\A was removed"),
    "class A extends \\RuntimeException {}": ("class A extends \\Exception {}", "A is no longer a subtype of Runtime"),
    "/** @internal */ trait T {function f(){}} class A {use T;} class B {use T;}": (
        "/** @internal */ trait T {} class A {use T;} class B {use T;}",
        "A::f() was removed",
    ),
    "class P {function f(){}} class A extends P {}": (
        "class P {function f(){}} class A {}",
        "A is no longer a subtype",
    ),
    "class A {static function f(){g(include: 1);}}": (
        "class A {function f(){g(new: 1);}}",
        "A::f() is no longer static",
    ),
}
HARMLESS = {
    "class ATest extends TestCase {function testA(){}}": "class ATest extends TestCase {function testA($a){}}",
    "class A {function g(){}}": "class B {function g(){}} class_exists(B::class); if (false) {class A {}}",
    "interface I {function f(int $a);} class A implements I {function f($a){}}": (
        "interface I {function f(int $a);} class A implements I {function f(int $a){}}"
    ),
    "/** @internal */ class P {function f(){}} class A extends P {}": (
        "class P {/** @internal */ function f(){}} class A extends P {}"
    ),
    "final class A {protected function f(){} private $p;}": "final readonly class A {}",
    "/** @final */ class A {protected $p;}": "final class A {}",
    "/** @internal */ class A {}": "",
    "/** @alpha */ class A {} class B {/** @experimental */ function f(){}}": "class B {}",
    "function f($a, $b=1){}": "function f($a){}",
    "function f($a, $b=1, $c=2){}": "function f($a, $d=1, $c=2){}",
    "class A {/** @internal */ #[X] function f(){}}": "class A {}",
    "class A {function f(int|string|null $a){}}": "class a {\r\n public function F(\r\n null|STRING|int $a,\r\n){}}",
    "function f(int $a=null){}": "function f(?int $a=null, $b=1, ...$c){}",
    "use Other\\{B as C}; function f(C $a){}": "function f(\\Other\\B $a){}",
    "function f(\\Other\\B $a): \\Other\\C {}": "function f(\\Other\\C $a): \\Other\\B {}",
    "function f(int $a, array $b, \\Closure $c){}": "function f(float $a, iterable $b, callable $c){}",
    "function f(): iterable {}": "function f(): array {}",
    "/** @param int $a */ function f($a): void {}": "function f(int $a): int {}",
    "class P {} class A extends P {} function f(A $a): P {}": "class P {} class A extends P {} function f(P $a): A {}",
    "class A {function f(): self {}}": "class A {function f(): static {}}",
    "class A {function f(){} const X=1;}": "class P {function f(){} const X=1;} class A extends P {}",
    "class A {function f(): A {}}": "trait T {private function g(): self {}} class A {use T {g as public f;}}",
    "class A {function f(){}}": "class A extends \\Other\\P {}",
    "class A {function f(A $a){}}": "class B {function f(B $a){}} class_alias(B::class, A::class);",
    "class A implements \\Stringable {function __toString(){}}": "class A {function __toString(): string {}}",
    "interface I {} class A implements I {}": "interface I {} interface J extends I {} class A implements J {}",
    "interface A {function f();}": "interface P {function f();} interface A extends P {const X=1;}",
    "enum A {case X;}": "enum A {case Y; const X=self::Y;}",
    "function f(){}": "if (!function_exists('Acme\\f')) {function f(){}}",
}


def judged(project, version="1.1.0"):
    project.publish()
    return project.release(f"acme/retry@{version}", "--offline").result("breaking-change", "acme/retry")


def messages(result):
    return [finding["message"].removeprefix("since v1.0.0, ") for finding in result["findings"]]


def compared(project, pairs):
    """One release for all pairs, each in a namespace of its own."""
    names = [f"code/{number}.php" for number in range(len(pairs))]
    project.start("composer").update("composer.json", {"autoload": {"files": names}})
    for side in (0, 1):
        project.write({name: f"<?php namespace N{n}\\Acme; {pairs[n][side]}" for n, name in enumerate(names)})
        if side == 0:
            project.publish(tags=["v1.0.0"])
    return judged(project)


def test_each_php_break_gives_one_finding(project):
    result = compared(project, [(old, new) for old, (new, _) in BREAKS.items()])
    for number, (old, (_, expected)) in enumerate(BREAKS.items()):
        found = [finding["message"] for finding in result["findings"] if finding["subject"].startswith(f"N{number}\\")]
        assert [expected in message for message in found] == [True], (old, found)


def test_compatible_php_changes_pass(project):
    result = compared(project, list(HARMLESS.items()))
    assert (messages(result), result["status"]) == ([], "pass")


@pytest.mark.parametrize(
    ("tags", "version", "status"),
    [
        (["v1.0.0"], "1.0.1", "fail"),
        (["v1.0.0"], "1.1.0-beta1", "fail"),
        (["v1.0.0"], "2.0.0-beta1", "skipped"),
        (["v0.3.0"], "0.3.1", "fail"),
        (["v0.3.0"], "0.4.0", "skipped"),
        (["v0.0.3"], "0.0.4", "skipped"),
        (["v1.0.0-rc1"], "1.0.0", "skipped"),
        (["v1.0.0", "v2.0.0-rc1"], "2.0.0", "skipped"),
        ([], "1.0.0", "skipped"),
    ],
)
def test_only_a_version_within_the_caret_range_is_held(project, tags, version, status):
    project.start("composer").publish(tags=tags)
    project.edit("src/Backoff.php", "function delay", "function wait")
    assert judged(project, version)["status"] == status


def test_moved_files_are_no_break_while_they_are_autoloaded(project):
    project.start("composer").publish(tags=["v1.0.0"])
    project.git("mv", "src", "lib")
    assert messages(judged(project)) == ["Acme\\Backoff was removed"]
    project.update("composer.json", {"autoload": {"psr-4": {"Acme\\": "lib"}}})
    assert judged(project)["status"] == "pass"


def test_untouched_class_loses_the_method_of_an_internal_parent(project):
    base = "<?php namespace Acme; /** @internal */ abstract class Base {{ {} }}"
    files = {
        "src/Base.php": base.format("function f(){}"),
        "src/A.php": "<?php namespace Acme; class A extends Base {}",
    }
    project.start("composer").publish(files, ["v1.0.0"])
    project.write({"src/Base.php": base.format("")})
    assert messages(judged(project)) == ["A::f() was removed"]


def test_class_may_move_to_a_sibling_that_is_required(project):
    project.start("composer", "retry").start("composer", "core", "core").publish(tags=["v1.0.0"])
    project.write({"retry/src/Backoff.php": None})
    assert messages(judged(project)) == ["Acme\\Backoff was removed"]
    project.update("retry/composer.json", {"require": {"acme/core": "^1.0"}})
    assert judged(project)["status"] == "pass"


def test_break_in_a_sibling_is_not_also_that_of_its_heir(project):
    base = "<?php namespace Acme; interface I {{}} class Base {} {{}}"
    project.start("composer", "retry").start("composer", "core", "core")
    project.update("core/composer.json", {"autoload": {"classmap": ["src"]}})
    project.update("retry/composer.json", {"require": {"acme/core": "^1.0"}})
    heir = "<?php namespace Acme; class A extends Base {}"
    project.publish({"core/src/Base.php": base.format("implements I"), "retry/src/A.php": heir}, ["v1.0.0"])
    project.write({"core/src/Base.php": base.format(""), "retry/src/A.php": f"{heir}\n"})
    assert judged(project)["status"] == "pass"
    core = project.release("acme/core@1.1.0", "--offline").result("breaking-change", "acme/core")
    assert messages(core) == ["Base is no longer a subtype of Acme\\I"]


def test_unreadable_declaration_is_unverified(project):
    project.start("composer").publish(tags=["v1.0.0"])
    project.edit("src/Backoff.php", "public function delay(", "public ) delay(")
    result = judged(project)
    assert (result["status"], result["findings"]) == ("unverified", [])
    assert "src/Backoff.php:" in result["reason"]
