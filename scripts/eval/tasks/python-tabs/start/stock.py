class Stock:
	def __init__(self, counts):
		self.counts = dict(counts)

	def reserve(self, order):
		for item, count in order.items():
			if count > 0:
				self.counts[item] -= count

	def release(self, order):
		for item, count in order.items():
			if count > 0:
				self.counts[item] += count
