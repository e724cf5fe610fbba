# Qwen2.5-VL on multi-step web forms, for one 80 GB GPU.
model: Qwen/Qwen2.5-VL-7B-Instruct
device: cuda
dtype: bfloat16
activation_checkpointing: true
pack_tokens: 8192
lora_rank: 16
lora_alpha: 32

env: gui/Web-form-v0
num_envs: 32

screenshot: true
history: 4
verbs: [click, type, key, scroll, done, fail]

updates: 200
groups_per_update: 4
num_generations: 8
learning_rate: 2.0e-5
