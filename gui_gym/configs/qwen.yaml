# Qwen2.5-VL on LibreOffice and the web, from pixels and in its own dialect, for one 80 GB GPU.
# For Qwen3-VL, add: --model Qwen/Qwen3-VL-8B-Instruct --dialect qwen3-vl
model: Qwen/Qwen2.5-VL-7B-Instruct
dialect: qwen2.5-vl
device: cuda
dtype: bfloat16
activation_checkpointing: true
pack_tokens: 8192
lora_rank: 16
lora_alpha: 32

env:
  - gui/LibreOffice-calc-v0
  - gui/LibreOffice-writer-v0
  - gui/LibreOffice-impress-v0
  - gui/Web-form-v0
  - gui/Web-shop-v0
  - gui/Web-mail-v0
  - gui/Web-admin-v0
  - gui/Web-calendar-v0
curriculum: true
num_envs: 16

screenshot: true
tree: false
history: 8
verbs: [click, drag, type, key, scroll, done, fail]
optional_arguments: true
text_characters: 200

updates: 200
groups_per_update: 4
num_generations: 8
learning_rate: 2.0e-5
heldout_every: 25
