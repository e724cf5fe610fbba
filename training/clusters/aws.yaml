# For `ray up`, once each YOUR_ value is filled in. See docs/scale.md.
cluster_name: gui-gym
max_workers: 8
idle_timeout_minutes: 10

docker:
  image: YOUR_IMAGE  # Built from this project's Dockerfile.
  container_name: gui-gym
  run_options: [--init, --env GUI_GYM_RAY=auto, --env RAY_USAGE_STATS_ENABLED=0]

auth:
  ssh_user: ubuntu

provider:
  type: aws
  region: us-east-1
  use_internal_ips: true
  cache_stopped_nodes: false

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # It runs the evaluation or the trainer, and no env.
    node_config: &node
      InstanceType: m7a.xlarge
      ImageId: resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 100}}]
      SubnetIds: [YOUR_PRIVATE_SUBNET]
      # Without one, Ray makes a group that is open to SSH from anywhere.
      SecurityGroupIds: [YOUR_SECURITY_GROUP]
  local_backends:
    max_workers: 8
    resources: {}
    node_config:
      <<: *node
      InstanceType: c7a.4xlarge
      InstanceMarketOptions: {MarketType: spot}
  waa_hosts:
    # Each host's image holds a WAA container named "waa", prepared as in docs/vm.md.
    max_workers: 0
    resources: {CPU: 1, gui_gym_vm: 1}
    initialization_commands:
      - docker start waa
    worker_setup_commands:
      - "echo 'vms: [{url: \"127.0.0.1:5000\", qmp: \"127.0.0.1:7200\"}]' > ~/machines.yaml"
    node_config:
      <<: *node
      InstanceType: m5zn.metal  # For KVM.
      ImageId: YOUR_WAA_HOST_IMAGE
      InstanceMarketOptions: {MarketType: spot}

initialization_commands:
  - cloud-init status --wait || true
  - which docker || (sudo apt-get update && sudo apt-get install --yes docker.io)
  - sudo usermod --append --groups docker "$USER"
setup_commands: []
head_setup_commands:
  - pip install boto3
  - "echo 'vms: []' > ~/machines.yaml"
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --include-dashboard=false
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
