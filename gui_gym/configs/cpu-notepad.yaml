# A small text model learns to write and save a note, on a CPU: train_sft.py, then train_grpo.py.
model: HuggingFaceTB/SmolLM2-135M-Instruct
device: cpu
# Use float32 on a CPU without AVX-512 BF16, where this is several times slower.
dtype: bfloat16
pack_tokens: 1024

env: gui/WAA-notepad-v0
task_names: [write-note]
heldout_split: train
max_episode_steps: 4
num_envs: 8

history: 0
verbs: [click, type, key, done]
text_characters: 32

sft_episodes: 32
sft_updates: 20
sft_batch_size: 8
sft_learning_rate: 1.0e-3

updates: 8
groups_per_update: 2
num_generations: 8
learning_rate: 2.0e-4
