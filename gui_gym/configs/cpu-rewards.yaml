# For `gui-gym compare-rewards`: a task of five steps, which chance alone does not finish.
extends: cpu.yaml
# Use float32 on a CPU without AVX-512 BF16, where this is several times slower.
dtype: bfloat16

env: gui/MiniWoB-enter-password-v0
max_episode_steps: 6
num_envs: 16
cohorts: 1

updates: 160
num_generations: 16
learning_rate: 5.0e-4
balance_prompts: false
entropy_coef: 0
# Without it the model fills both fields, and has by then unlearned "Submit".
barrier_coef: 0.1

heldout_episodes: 40
heldout_every: 20
