"""Runs a linemill job on Spark: one stage of map tasks, a shuffle of blocks, and one of reduce tasks.

Each task is a linemill process. It writes frames: a channel and a length, then so many bytes.
A channel from 0 up is a partition. A reduce task reads its blocks, each after its length,
and then a length of 0. The task stops if its stdin closes, so it cannot outlive its executor.
"""

import base64
import json
import os
import re
import struct
import subprocess
import sys

from pyspark import SparkContext, SparkFiles, TaskContext

FAILURE = -1  # the channel of a failed task's message
HEADER, LENGTH = ">iI", ">I"

with open(sys.argv[1]) as description:
    job = json.load(description)


def run_task(phase, number, blocks):
    root = os.path.abspath(SparkFiles.get(os.path.basename(job["Archive"])))
    attempt = TaskContext.get().taskAttemptId()
    command = [os.path.join(root, job["Binary"]), job["Command"], os.path.join(root, job["Plan"]), phase, str(number), str(attempt)]
    env = dict(os.environ, HADOOP_USER_NAME=job["User"])
    env.pop("PYTHONUNBUFFERED", None)  # Spark's own, which would slow a Python mapper
    if "SPARK_LOCAL_DIRS" in env:  # Spark clears these, even after a task that was killed
        env["TMPDIR"] = env["SPARK_LOCAL_DIRS"].split(",")[0]

    try:
        task = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, bufsize=0)
    except OSError as error:
        raise failure("Crash", f"an executor cannot start linemill: {error}".encode()) from None

    message = None
    with task, open(task.stdout.fileno(), "rb", closefd=False) as frames:
        feed(task, blocks)
        while len(header := frames.read(8)) == 8:
            channel, length = struct.unpack(HEADER, header)
            if channel == FAILURE:
                message = frames.read(length)
            else:
                yield channel, frames.read(length)
        task.wait()
    if message:
        raise failure("Message", message)
    if task.returncode != 0:
        raise failure("Crash", f"{phase} task {number} ended with status {task.returncode}".encode())


def failure(kind, text):
    """Only an exception's text reaches the driver, amid a stack trace."""
    return RuntimeError(f"linemill-{kind}:{base64.b64encode(text).decode()}")


def feed(task, blocks):
    try:
        with open(task.stdin.fileno(), "wb", closefd=False) as stdin:
            for block in blocks:
                stdin.write(struct.pack(LENGTH, len(block)) + block)
            stdin.write(struct.pack(LENGTH, 0))
    except BrokenPipeError:
        pass  # the task has failed, and its stdout says why


def main():
    spark = SparkContext()
    job["User"] = spark.sparkUser()
    print("linemill: note: the job is Spark's application", spark.applicationId, flush=True)
    try:
        spark.addArchive(job["Archive"])
        receipts = (
            spark.parallelize(range(job["MapTasks"]), job["MapTasks"])
            .flatMap(lambda number: run_task("map", number, []))
            .partitionBy(job["Partitions"], lambda partition: partition)
            .values()
            .mapPartitionsWithIndex(lambda partition, blocks: run_task("reduce", partition, blocks))
            .values()
            .collect()
        )
        result = {"Receipts": [json.loads(receipt) for receipt in receipts]}
    except Exception as error:
        found = re.search(r"linemill-(Message|Crash):([\w+/=]+)", str(error))
        if not found:
            raise
        result = {found[1]: found[2]}
    finally:
        spark.stop()
    with open(job["Result"], "w") as out:
        json.dump(result, out)


main()
