"""The Gymnasium env, its tasks, its wrappers and its vector env."""
