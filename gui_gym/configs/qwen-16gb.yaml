# qwen.yaml for a 16 GB card: Qwen3-VL-4B in 4 bits, on fewer and smaller screenshots at a time.
extends: qwen.yaml
model: Qwen/Qwen3-VL-4B-Instruct
dialect: qwen3-vl
coordinates: {max_pixels: 600000}
load_in_4bit: true
pack_tokens: 3072
num_envs: 8
