"""What an analyst would write instead: `python -m tests.benchmarks.peer STYLE IN OUT [URL]`."""

import asyncio
import os
import sys
from pathlib import Path


async def on_ndi(files, out, url, wait_seconds):
    """Ten at a time, with patient retries."""
    from ndi_sdk import AsyncNdiClient, RetryPolicy
    from ndi_sdk.errors import RateLimitError

    key, patient = os.environ["BENCHMARK_KEY"], RetryPolicy(max_attempts=100)
    pending = iter(files)

    async def uploaded(path):
        while True:  # The SDK does not retry an upload.
            try:
                return await client.documents.create_upload(path)
            except RateLimitError:
                await asyncio.sleep(1)

    async def work():
        for path in pending:
            upload = await uploaded(path)
            job = await client.documents.parse(upload, wait_seconds=wait_seconds)
            if job.status != "succeeded":
                job = await client.jobs.wait(job.job_id)
            (out / f"{path.stem}.md").write_text(job.result.markdown or "")

    async with AsyncNdiClient(api_key=key, base_url=url, retry_policy=patient) as client:
        await asyncio.gather(*(work() for _ in range(10)))


def with_markitdown(files, out):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from markitdown import MarkItDown

    converter = MarkItDown()
    for path in files:
        (out / f"{path.name}.md").write_text(converter.convert(path).text_content)


if __name__ == "__main__":
    style, folder, out, *url = sys.argv[1:]
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    Path(out).mkdir(exist_ok=True)
    if style == "markitdown":
        with_markitdown(files, Path(out))
    else:
        asyncio.run(on_ndi(files, Path(out), url[0], {"polling": 0, "tuned": 60}[style]))
