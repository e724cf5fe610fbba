# `make demo`: a small text model learns a web task from its tree, on two CPU cores.
model: HuggingFaceTB/SmolLM2-135M-Instruct
device: cpu
pack_tokens: 1024

env: gui/MiniWoB-enter-text-dynamic-v0
max_episode_steps: 4
num_envs: 32

# A model this small copies its last action when it is shown one.
history: 0
verbs: [click, type]
text_characters: 12

updates: 32
groups_per_update: 1
num_generations: 32
learning_rate: 3.0e-4
step_weight: 1.0
gamma: 0.5
# These three keep it from unlearning "Submit" before it has learned when to press it.
adam_beta1: 0.5
balance_prompts: true
entropy_coef: 0.1
