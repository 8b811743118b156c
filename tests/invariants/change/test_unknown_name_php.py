import pytest

TYPES = {
    "Policy": "interface Policy { const LIMIT = 3; public function backoff(): ?Backoff; }",
    "Eager": "class Eager implements Policy { use Counts; public function backoff(): ?Backoff {} function hurry() {} }",
    "Counts": "trait Counts { public int $count = 0; public static function make(): static { return $this->own(); } }",
    "Mode": "enum Mode: string { case Fast = 'f'; }",
    "Pool": "final class Pool { /** @return list<Backoff> */ function all(): array {} function size() {} }",
    "Magic": "class Magic { public function __call($name, $arguments) {} }",
    "Tagged": "/** @method int tagged() */ class Tagged {}",
    "Foreign": "class Foreign extends \\Other\\Base {}",
    "Failure": "class Failure extends \\RuntimeException {}",
    "Circle": "class Circle extends Circle {}",
    "Store": "interface Store extends \\Psr\\Container\\ContainerInterface {}",
    "Builder": "class Builder { function on(): static {} function all(): array {} function by($a): mixed {} }",
    "Keyed": "if (PHP_ZTS) { interface Keyed {} } else { interface Keyed extends \\Ds\\Hashable {} }",
    "Client": "class Client { protected $pool; function __construct(?Pool $pool) { $this->pool = $pool; } }",
    "Step": "interface Step { function on(): Step; }",
    "Chain": "interface Chain {}",
    "Link": "class Link implements Chain { function on(): Link {} function last() {} }",
    "functions": "function backoff(): Backoff {}",
    "several": "class Hidden {} class_alias(Backoff::class, 'Acme\\Old');",
}
AUTOLOAD = {"psr-4": {"Acme\\": "src/"}, "files": ["src/functions.php"]}


def php(code, namespace="Acme"):
    return f"<?php\nnamespace {namespace};\n{code}\n"


def audit(project):
    run = project.check("--all", "--offline", "--only", "unknown-name")
    assert run.unverified() == []
    return run


def subjects(project):
    return [finding.split()[-1] for finding in audit(project).findings()]


@pytest.fixture
def library(project):
    project.start("composer").update("composer.json", {"autoload": AUTOLOAD})
    project.publish({f"src/{name}.php": php(code) for name, code in TYPES.items()})
    return project


TEST = "extends \\PHPUnit\\Framework\\TestCase"
INVENTED = {
    "use Acme\\Jitter;": "Acme\\Jitter",
    "new Timer\\Wheel();": "Acme\\Timer\\Wheel",
    "function a(Clock $clock) {}": "Acme\\Clock",
    "#[Retryable] class A {}": "Acme\\Retryable",
    "Eager::create();": "Eager::create",
    "Eager::LIMITS;": "Eager::LIMITS",
    "Mode::Slow;": "Mode::Slow",
    "Mode::from('f')->label;": "Mode::$label",
    "function b(Policy $policy) { $policy->backoff()?->reset(); }": "Backoff::reset",
    "function c(Policy $policy) { $policy->size(); }": "Policy::size",
    "function d() { $eager = Eager::make(); return fn () => $eager->total; }": "Eager::$total",
    "function e(Pool $pool) { foreach ($pool->all() as $one) { $one->wait(); } }": "Backoff::wait",
    "class B { function __construct(private Pool $pool) { $this->pool->drain(); } }": "Pool::drain",
    "class C extends Eager { function run() { parent::run(); } }": "Eager::run",
    "try {} catch (Failure $failure) { $failure->getReason(); }": "Failure::getReason",
    "function f($one) { if ($one instanceof Pool && $one->size()) { $one->grow(); } $one->other(); }": "Pool::grow",
    "class T extends \\PHPUnit\\Framework\\TestCase { function t() { $this->any($this->pool); } }": "T::$pool",
    "class I { function __invoke(): Pool { $this()->fill(); } }": "Pool::fill",
    f"class T1 {TEST} {{ function t() {{ $this->assertSame(1, $this->sample()); }} }}": "T1::sample",
    f"class T2 {TEST} {{ function t() {{ self::assertRetried(); }} }}": "T2::assertRetried",
    f"class T3 {TEST} {{ function t() {{ return self::SAMPLE; }} }}": "T3::SAMPLE",
    "function g(Store $store) { $store->has('a'); $store->forget('a'); }": "Store::forget",
    "class J implements Keyed { function run() { $this->walk(); } }": "J::walk",
    "class K { function run() { return $this->cache['a'] ??= 1; } }": "K::$cache",
    "trait L { function run() { $this->given(); $this->lost(); } } class M { use L; function given() {} }": "L::lost",
    "function h() { $b = g(); return match (true) { $b instanceof Pool => $b->heft(), default => 0 }; }": "Pool::heft",
    "function i($one) { if (!$one instanceof Pool) { throw new Failure(); } $one->shrink(); }": "Pool::shrink",
    "function j($one) { assert($one->pool instanceof Pool); $one->pool->spill(); }": "Pool::spill",
    f"class T4 {TEST} {{ function t($a) {{ self::assertInstanceOf(Pool::class, $a->b); $a->b->c; }} }}": "Pool::$c",
    "function k($one) { if ($one) { $one = new Pool(); $one->seal(); } $one->other(); }": "Pool::seal",
    "function l(?Pool $a) { (match (1) { 1 => $a ?? throw new Failure(), default => null })->mix(); }": "Pool::mix",
    "/** @param Pool[] $all */ function m(array $all) { $all[0]->first(); }": "Pool::first",
    "function n(Builder $builder, $name) { $builder->$name()->on()->off(); }": "Builder::off",
    "function o($class) { $class->getAttributes(Pool::class)[0]->newInstance()->depth; }": "Pool::$depth",
    "class N extends Client { function run() { $this->pool->lend(); } }": "Pool::lend",
    "class O { function pool() { return new Pool(); } function run() { $this->pool()->stir(); } }": "Pool::stir",
    "class P { /** @param list<Pool> $a */ function __construct(private array $a) { $this->a[0]->b(); } }": "Pool::b",
    "backoff()->cap();": "Backoff::cap",
    "array_flatten([]);": "array_flatten",
    "\\Acme\\retry();": "Acme\\retry",
    "Circle::turn();": "Circle::turn",
    "Eager::make()" + "->make()" * 2000 + "->end();": "Eager::end",
}
REAL = [
    "use Other\\Thing; new Thing(); new \\Redis(); Thing::any();",
    "(new Backoff())->DELAY(1); Eager::LIMIT; Eager::make()->count; Mode::Fast->value; Mode::cases();",
    "function either(Step|Chain $one) { $one->on()->last(); }",
    "function a(Policy $policy) { $policy->hurry(); $policy->expects(); }",
    "function b(Pool $pool) { if ($pool instanceof \\Other\\Sized) { $pool->weigh(); } }",
    "function c(Pool $pool) { if (method_exists($pool, 'later')) { $pool->later(); } }",
    "function d(Pool $pool, $other) { $pool = $other; $pool->anything(); }",
    "function e(Pool $pool, $all) { foreach ($all as $pool) { $pool->anything(); } }",
    "function f(Pool $pool, $name) { $pool->$name(); $pool->extra = 1; return $pool->extra; }",
    "function g() { /** @var Magic $one */ $one = backoff(); $one->anything(); }",
    "(new Magic())->anything(); (new Tagged())->tagged(); Foreign::anything(); (new Failure())->getMessage();",
    "if (class_exists(Optional::class)) { new Optional(); }",
    "new Hidden(); Old::anything(); class Local { const A = 1; } Local::A;",
    "array_find([], 'x'); strlen(''); apcu_fetch('x'); isset($a); function h() { function inner() {} inner(); }",
    "class D { function run() { return new class { function go() { $this->go(); } }; } }",
    f"class T1 {TEST} {{ function t() {{ parent::setUp(); $this->name(); $this->getName(); self::isList(); }} }}",
    f"class T2 {TEST} {{ function t() {{ $this->assertIsNewer(); $this->expectOutputLater(); $this->own(); }} }}",
    "class T3 extends T2 { function own() {} }",
    f"class T4 {TEST} {{ use \\Other\\Aid; function t() {{ self::a(); }} }}",
    "function i(\\PHPUnit\\Framework\\TestCase $a, \\Psr\\Log\\LoggerInterface $b) { $a->any1(); $b->any2(); }",
    "abstract class E implements Keyed { function run() { $this->hash(); } }",
    "trait Unused { function run() { $this->anything(); } }",
    "trait F { function run() { $this->anything(); } } trait G { use F; } class H extends Foreign { use G; }",
    "trait I { function run() { $this->own(); } } class J { use I; } new class { use I; function own() {} };",
    "function j($one) { if (!$one instanceof Pool) { $one->before(); } $one->after(); }",
    "function k($one, $b) { if ($b && !$one instanceof Pool) { return; } $one->anything(); }",
    "function l($one, $b) { if ($b) { if (!$one instanceof Pool) { return; } } $one->anything(); }",
    "function m($one, $b) { if ($one instanceof Pool) { $one = $b; $one->anything(); } }",
    "function n(\\Other\\Base $one) { if ($one instanceof Policy) { $one->anything(); } }",
    "function o($one, $b) { $b && ($one = new Pool()); $one->anything(); ($b ??= new Pool())->anything(); }",
    "function p($one, $b) { if ($b) $one = new Pool(); $one->anything(); }",
    "function q($one, $b) { if ($b) { } elseif ($one = new Pool()) { } $one->anything(); }",
    "function r(Builder $builder, $name) { $builder->$name(1)->anything(); }",
    "class K extends Client { function run($other) { $this->pool = $other; } function go() { $this->pool->a(); } }",
    "class L { public $a; function set() { $this->a = new Pool(); } function go() { $this->a->anything(); } }",
    "class M { function a($b) { if ($b) { return $b; } return new Pool(); } function go() { $this->a(1)->b(); } }",
    "class N { function a() { yield 1; return new Pool(); } function go() { $this->a()->current(); } }",
    "class O { private $a; function a() { $this->a = $this->a->a(); return $this->a()->anything(); } }",
    "function s($one) { /** @var Pool $one */ $one = $one->unwrap(); }",
    "// new Jitter();\n$text = 'Eager::create()';",
]


def test_invented_names_are_found_on_their_lines(library):
    library.write({"src/New.php": php("\n".join(INVENTED))})
    expected = (f"unknown-name src/New.php:{line} {name}" for line, name in enumerate(INVENTED.values(), 3))
    assert audit(library).findings() == sorted(expected)


def test_names_that_exist_or_may_exist_are_left_alone(library):
    assert subjects(library.write({"src/New.php": php("\n".join(REAL))})) == []


@pytest.mark.parametrize("layout", ["{ // note\n  use Aid;", "{\r\nuse Aid;", "{use Counts, Aid;"])
def test_any_user_of_a_trait_may_supply_what_it_calls(library, layout):
    library.publish({"src/Full.php": php(f"class Full {layout} function own() {{}} }}")})
    code = "trait Aid { function run() { $this->own(); $this->lost(); } } class Bare { use Aid; }"
    assert subjects(library.write({"src/Aid.php": php(code)})) == ["Aid::lost"]


def test_the_nearest_name_is_suggested_whatever_the_line_endings(library):
    library.write({"src/New.php": "\ufeff" + php("(new Backoff())->delayFor(1);").replace("\n", "\r\n")})
    (finding,) = audit(library).result("unknown-name")["findings"]
    assert finding["message"] == "the method Backoff::delayFor is declared nowhere; did you mean delay?"


def test_a_dependency_without_source_may_supply_functions_and_share_the_namespace(library):
    library.update("composer.json", {"require": {"acme/timer": "^1.0"}})
    library.write({"src/New.php": php("new Timer\\Wheel(); array_flatten([]); new Jitter();")})
    assert subjects(library) == ["Acme\\Jitter"]


def test_an_installed_dependency_is_read(library):
    entry = {"name": "other/base", "install-path": "../other/base", "autoload": {"psr-4": {"Other\\": "src"}}}
    library.write({".gitignore": "vendor\n", "vendor/composer/installed.json": {"packages": [entry]}})
    library.write({"vendor/other/base/src/Base.php": php("class Base { static function real() {} }", "Other")})
    library.write({"src/New.php": php("Foreign::real(); Foreign::unreal(); new \\Other\\Gone();")})
    assert subjects(library) == ["Foreign::unreal", "Other\\Gone"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"a/src/Pool.php": php("final class Pool { use Sized; const MOST = 1; }")}, []),
        ({"a/src/Pool.php": php("final class Pool { const MOST = 1; }")}, ["Pool::size"]),
        ({"a/src/Pool.php": php("final class Pool { function size() {} }")}, ["Pool::MOST"]),
        ({"a/src/Pool.php": None}, ["Acme\\Pool"]),
        ({"a/src/functions.php": php("")}, ["Acme\\backoff"]),
    ],
)
def test_a_removal_finds_the_uses_left_in_other_packages(project, change, expected):
    project.start("composer", "a").start("composer", "b", "queue").update("a/composer.json", {"autoload": AUTOLOAD})
    project.update("b/composer.json", {"autoload": {"psr-4": {"Queue\\": "src/"}}})
    project.publish(
        {
            "a/src/Pool.php": php("final class Pool { const MOST = 1; function size() {} }"),
            "a/src/Sized.php": php("trait Sized { function size() {} }"),
            "a/src/functions.php": php(TYPES["functions"]),
            "b/src/Run.php": php("use Acme\\Pool; (new Pool(Pool::MOST))->size(); \\Acme\\backoff();", "Queue"),
        }
    )
    run = audit(project.write(change))
    assert run.findings() == [f"unknown-name b/src/Run.php:3 {name}" for name in expected]
    assert run.out.count("was removed, and is still used here") == len(expected)


def test_removing_an_import_exposes_the_lines_that_relied_on_it(library):
    library.publish({"src/New.php": php("use Other\\Clock;\nnew Clock();")})
    assert subjects(library.edit("src/New.php", "use Other\\Clock;\n", "")) == ["Acme\\Clock"]


@pytest.mark.parametrize(("tools", "found"), [({"pestphp/pest": "^3.7"}, 0), ({}, 1)])
@pytest.mark.parametrize("kind", ["project", "library"])
def test_a_test_may_call_functions_of_a_framework_that_the_root_installs(project, kind, tools, found):
    root = {"name": "acme/monorepo", "type": kind, "require-dev": tools}
    project.start("composer", "retry").publish({"composer.json": root})
    project.write({"retry/tests/DelayTest.php": "<?php\ndataset('delays', [1]);\n"})
    assert len(project.check("--all", "--offline", "--only", "unknown-name").findings()) == found


def test_a_file_that_returns_an_array_is_searched_unless_all_of_it_is_literal(library):
    data = "<?php return ['it\\'s' => [1.5, null], 'new Acme\\\\Quoted' => {}];".format
    library.write({"src/plain.php": data("true"), "src/mixed.php": data("Acme\\Mode::Slow")})
    assert subjects(library) == ["Mode::Slow"]
