# `make demo`: a small text model learns a web task from its tree, on two CPU cores.
model: HuggingFaceTB/SmolLM2-135M-Instruct
device: cpu
pack_tokens: 1024

env: gui/MiniWoB-enter-text-dynamic-v0
max_episode_steps: 5
num_envs: 32

history: 0
verbs: [click, type]
text_characters: 16

updates: 20
groups_per_update: 2
num_generations: 16
learning_rate: 3.0e-4
adam_beta1: 0.5
entropy_coef: 0.4
step_weight: 1.0
gamma: 0.5
