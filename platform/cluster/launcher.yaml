# One AWS machine with 8 GPUs, for `ray up` from the checkout's root.
# It has not been run on a cloud. docs/deploying.md gives the steps; set what is marked CHANGE.
cluster_name: cpcc-paper
auth_mode: token
max_workers: 0
provider:
  type: aws
  region: us-west-2 # CHANGE
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu

head_node_type: gpus
available_node_types:
  gpus:
    resources: {GPU: 8}
    node_config:
      InstanceType: p4d.24xlarge
      ImageId: ami-00000000000000000 # CHANGE to an image of Ubuntu 24.04 with NVIDIA's driver
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 500, VolumeType: gp3}

file_mounts:
  ~/cpcc: .
cluster_synced_files: []
rsync_exclude: [.git, .venv]
rsync_filter: [.gitignore]

setup_commands:
  - sudo apt-get update && sudo apt-get install --yes build-essential python3-dev python3-venv
  - make -C ~/cpcc setup
  - grep -q cpcc/.venv ~/.bashrc || echo 'source ~/cpcc/.venv/bin/activate' >> ~/.bashrc
head_setup_commands:
  - pip install boto3
  - cpcc download wmt20-en-de bcontrast --to ~/data

# Jobs inherit these variables. CHANGE both addresses.
# The last gives a job time to write a checkpoint after `ray job stop`. Ray's default is 3 s.
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    CPCC_ROOT=s3://example-bucket/cpcc MLFLOW_TRACKING_URI=http://mlflow.example.com:5000
    RAY_JOB_STOP_WAIT_TIME_S=120
    ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
