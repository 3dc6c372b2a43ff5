//! Kubernetes' own controllers, and what a kubelet would write.

use serde_json::{Value, json};

use super::{
    Cluster, eventually,
    process::{Process, command, scratch},
};

impl Cluster {
    pub fn start_controllers(&self) -> Process {
        let mut manager = command("kube-controller-manager");
        manager.arg("--kubeconfig").arg(&self.kubeconfig).args([
            "--secure-port=0",
            "--leader-elect=false",
            "--kube-api-qps=100",
            "--horizontal-pod-autoscaler-sync-period=2s",
            "--controllers=deployment,replicaset,statefulset,job,resourcequota,horizontalpodautoscaling,garbagecollector,ttl-after-finished",
        ]);
        Process::spawn(&mut manager, &scratch().join("kube-controller-manager.log"))
    }

    /// Waits for a pod in the namespace, and gives this status to all that are there.
    pub fn set_pods(&self, namespace: &str, status: Value) {
        let pods = format!("/api/v1/namespaces/{namespace}/pods");
        eventually("there is a pod", || self.get(&pods)["items"][0].is_object());
        for pod in self.get(&pods)["items"].as_array().unwrap() {
            let name = pod["metadata"]["name"].as_str().unwrap();
            // A pod may be gone by now.
            self.api_server.request(
                &format!("PATCH {pods}/{name}/status"),
                &json!({"status": status}),
            );
        }
    }

    /// How many requests with this verb, such as `POST` or `LIST`, the API server has had for a resource.
    pub fn requests(&self, verb: &str, resource: &str) -> usize {
        let metrics = self.api_server.request("GET /metrics", &Value::Null).body;
        let labels = [
            format!("verb=\"{verb}\""),
            format!("resource=\"{resource}\""),
        ];
        let series = metrics.lines().filter(|line| {
            line.starts_with("apiserver_request_total{")
                && labels.iter().all(|label| line.contains(label))
        });
        series
            .map(|line| line.rsplit(' ').next().unwrap().parse::<usize>().unwrap())
            .sum()
    }
}
