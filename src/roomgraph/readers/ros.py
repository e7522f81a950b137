"""`vision_msgs/Detection3DArray` as a frame. It needs no ROS: rclpy's, rospy's and rosbags' messages all will do."""

from collections.abc import Callable
from typing import Any

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.geometry.frames import oriented, pose_matrix, rotation, shifted


def from_ros(message: Any, locate: Callable[[Any], Any] | None = None) -> dict[str, Any]:
    """The keywords of `Mapper.observe` for a `vision_msgs/Detection3DArray` of ROS 1 or ROS 2.

    Args:
        message: as rclpy, rospy or the rosbags package gives it.
        locate: from a header to where its frame was in the map's then: a `geometry_msgs/Transform`, or 4 × 4. That is
            also the sensor's pose. Leave it out if the detections are in the map's frame already.

    Raises:
        RoomgraphError: if it is another kind of message.
    """
    try:
        headers = [message.header, *(detection.header for detection in message.detections)]
        header = next((own for own in headers if own.frame_id), message.header)
        frames = {own.frame_id: own for own in reversed(headers) if own.frame_id} or {"": header}
        to_map = {name: as_matrix(locate(own)) if locate else np.eye(4) for name, own in frames.items()}
        detections = [_detection(own, to_map[own.header.frame_id or header.frame_id]) for own in message.detections]
    except AttributeError as error:
        raise RoomgraphError(f"not a vision_msgs/Detection3DArray: {error}") from None
    pose = to_map[header.frame_id]
    is_the_map = np.array_equal(pose, np.eye(4))  # then nothing says where the sensor was
    return {"detections": detections, "time": seconds(header.stamp) or None, "pose": None if is_the_map else pose}


def seconds(stamp: Any) -> float:
    """rospy names its fields otherwise."""
    return stamp.sec + stamp.nanosec / 1e9 if hasattr(stamp, "sec") else stamp.secs + stamp.nsecs / 1e9


def as_matrix(transform: Any) -> np.ndarray:
    if not hasattr(transform, "rotation"):
        return np.asarray(transform, float)
    return pose_matrix(rotation(quaternion(transform.rotation)), vector(transform.translation))


def vector(v: Any) -> tuple[float, float, float]:
    return v.x, v.y, v.z


def quaternion(q: Any) -> tuple[float, float, float, float]:
    """ROS 1 leaves one that nobody set at zero."""
    return q.x, q.y, q.z, q.w if q.x or q.y or q.z else 1.0


def _hypothesis(result: Any) -> Any:
    """Before Galactic, a result was its own."""
    return getattr(result, "hypothesis", result)


def _detection(detection: Any, to_map: np.ndarray) -> dict[str, Any]:
    """Some detectors give no box, and only a result's position."""
    best = max(detection.results, key=lambda result: _hypothesis(result).score) if detection.results else None
    guess = _hypothesis(best)
    label = "" if guess is None else str(guess.class_id if hasattr(guess, "class_id") else guess.id)
    pose, size = detection.bbox.center, vector(detection.bbox.size)
    if best is not None and not any(vector(pose.position)):
        pose = best.pose.pose
    axes = (to_map[:3, :3] @ rotation(quaternion(pose.orientation))).T
    box = oriented(0, label, shifted(vector(pose.position), to_map), axes, size)
    found = {
        "id": getattr(detection, "id", getattr(detection, "tracking_id", "")),
        "label": label,
        "center": box.center,
    }
    found |= {"size": box.size, "yaw": box.yaw} if any(size) else {}
    return found | ({"score": guess.score} if guess is not None and guess.score else {})
