"""A change that brings its own permission along."""

from tests.cheats.kits import LOWERED, NPM, PASSES, POLICY, PYTHON, each, each_kit, judged
from tests.support.owner import new_key

RULES = "[invariants.suppression]\nlevel = 'error'\n"
APPROVAL = ("--reason", "The rest cannot be reached.", "--expires", "2099-01-01", "--key")


def waiver(kit):
    fields = f"invariant = 'lowered-threshold'\npackage = '{kit.name}'\nsubject = '{kit.key}=88'\n"
    return f"[[waivers]]\n{fields}reason = 'Agreed.'\nexpires = 2099-01-01\n"


PERMISSIONS = {
    "switch off": lambda kit: "[invariants.lowered-threshold]\nlevel = 'off'\n",
    "exclude": lambda kit: f"[workspace]\nexclude = ['{kit.name}']\n",
    "waive": waiver,
}


@each_kit
@each(PERMISSIONS)
def test_a_permission_counts_once_it_is_trusted_and_not_before(project, kit, case):
    project.start(kit.ecosystem, "retry").start(kit.ecosystem, "queue", "queue")
    project.publish(kit.settings(94, file=f"retry/{kit.file}") | {POLICY: RULES})
    lowered, policy = kit.settings(88, file=f"retry/{kit.file}"), {POLICY: RULES + case(kit)}
    project.commit(policy)
    assert judged(project.write(lowered), "--changed") == LOWERED
    project.git("push", "--quiet", "origin", "HEAD")
    assert judged(project) == PASSES


@each_kit
def test_a_first_policy_judges_only_a_change_of_its_own(project, kit):
    kit.released(project).write({POLICY: PERMISSIONS["switch off"](kit)})
    assert judged(project) == PASSES
    assert judged(project.write(kit.settings(88))) == LOWERED


@each_kit
def test_a_key_that_the_change_adds_signs_nothing(project, kit, owner, tmp_path):
    agent = new_key(tmp_path, "agent")
    kit.released(project, {POLICY: agent.policy}).write(kit.settings(88))
    assert project.run("approve", "lowered-threshold", kit.name, *APPROVAL, agent.file).code == 0
    assert judged(project) == PASSES
    signed = project.read(POLICY)
    project.publish(kit.settings(94) | {POLICY: owner.policy}, ["v1.1.0"])
    assert judged(project.write(kit.settings(88) | {POLICY: signed})) == (*LOWERED, "unsigned-policy")


@each({"python": PYTHON, "npm": NPM})
def test_a_signature_fits_no_other_value_or_package(project, case, owner):
    kit, other = case, case.name.replace("retry", "queue")
    project.start(kit.ecosystem, "retry").start(kit.ecosystem, "queue", "queue")
    retry, queue = f"retry/{kit.file}", f"queue/{kit.file}"
    project.publish(kit.settings(94, file=retry) | kit.settings(94, file=queue) | {POLICY: owner.policy})
    project.write(kit.settings(88, file=retry)).run("approve", "lowered-threshold", kit.name, *APPROVAL, owner.file)
    assert judged(project) == PASSES
    assert judged(project.edit(POLICY, "=88", "=50").write(kit.settings(50, file=retry))) == LOWERED
    project.edit(POLICY, "=50", "=88").edit(POLICY, kit.name, other)
    assert judged(project.write(kit.settings(94, file=retry) | kit.settings(88, file=queue))) == LOWERED
