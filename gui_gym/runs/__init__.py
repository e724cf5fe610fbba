"""Playing episodes: rollouts, proofs of tasks and checks of the machine."""
