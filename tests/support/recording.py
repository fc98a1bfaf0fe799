"""A runner that shows tests what it was asked to train."""

from bbshare_core.jobs.runner import Runner


class Recording(Runner):
    def train(self, stage, dataset, tasks, arrived=None):
        self.dataset, self.tasks = dataset, tasks
        return super().train(stage, dataset, tasks, arrived)
