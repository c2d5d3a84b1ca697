"""librdkafka's mock cluster, which speaks Kafka's protocol on loopback and keeps 5 MB of each partition.

Run alone, it creates the topics that it is given, prints its address and serves until standard input closes.
"""

import sys
from ctypes import CDLL, POINTER, Structure, c_char_p, c_int, c_int16, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

PRODUCER, CONSUMER = 0, 1
ALL_BROKERS = -1


class Partition(Structure):
    """The start of rd_kafka_topic_partition_t."""

    _fields_ = (("topic", c_char_p), ("partition", c_int32), ("offset", c_int64))


class MockCluster:
    def __init__(self, brokers: int = 1) -> None:
        self.library = CDLL("librdkafka.so.1")
        self.client = self.new_client(PRODUCER, {"log_level": "3"})
        self.cluster = c_void_p(self.call("mock_cluster_new", self.client, brokers, gives=c_void_p))
        self.address: str = self.call("mock_cluster_bootstraps", self.cluster, gives=c_char_p).decode()

    def call(self, name: str, *arguments: object, gives: Any = c_int) -> Any:
        function = self.library[f"rd_kafka_{name}"]
        function.restype = gives
        return function(*(value.encode() if isinstance(value, str) else value for value in arguments))

    def new_client(self, kind: int, settings: dict[str, str]) -> c_void_p:
        conf = c_void_p(self.call("conf_new", gives=c_void_p))
        for name, value in settings.items():
            self.call("conf_set", conf, name, value, None, c_size_t(0))
        return c_void_p(self.call("new", kind, conf, None, c_size_t(0), gives=c_void_p))

    def close(self) -> None:
        self.call("mock_cluster_destroy", self.cluster, gives=None)
        self.call("destroy", self.client, gives=None)

    def create_topic(self, name: str, partitions: int) -> None:
        """A topic that is just used gets four."""
        self.call("mock_topic_create", self.cluster, name, partitions, 1)

    def set_down(self, broker: int = ALL_BROKERS) -> None:
        self.call("mock_broker_set_down", self.cluster, broker)

    def set_up(self, broker: int = ALL_BROKERS) -> None:
        self.call("mock_broker_set_up", self.cluster, broker)

    def set_leader(self, topic: str, partition: int, broker: int) -> None:
        self.call("mock_partition_set_leader", self.cluster, topic, partition, broker)

    def set_coordinator(self, group: str, broker: int) -> None:
        self.call("mock_coordinator_set", self.cluster, "group", group, broker)

    def fail_next(self, broker: int, request: int, error: int) -> None:
        """The request and the error go by their numbers in Kafka's protocol."""
        arguments = (self.cluster, broker, c_int16(request), c_size_t(1), error, 0)
        self.call("mock_broker_push_request_error_rtts", *arguments)

    def committed(self, group: str, topic: str, partitions: int) -> list[int]:
        """By partition, and 0 where there is no commit."""
        client = self.new_client(
            CONSUMER, {"bootstrap.servers": self.address, "group.id": group, "log_level": "2"}
        )
        wanted = c_void_p(self.call("topic_partition_list_new", partitions, gives=c_void_p))
        for number in range(partitions):
            self.call("topic_partition_list_add", wanted, topic, number)
        error = self.call("committed", client, wanted, 30_000)
        offsets = [
            self.call("topic_partition_list_find", wanted, topic, number, gives=POINTER(Partition))[0].offset
            for number in range(partitions)
        ]
        self.call("topic_partition_list_destroy", wanted, gives=None)
        self.call("destroy", client, gives=None)
        if error != 0:
            raise RuntimeError(f"The committed offsets cannot be had: error {error}.")
        return [max(offset, 0) for offset in offsets]


if __name__ == "__main__":
    mock = MockCluster()
    for topic in sys.argv[1:]:
        mock.create_topic(topic, 4)
    print(mock.address, flush=True)
    sys.stdin.read()
    mock.close()
