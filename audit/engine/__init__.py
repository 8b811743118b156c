"""Plans a run, runs the invariants and turns their findings into verdicts."""
