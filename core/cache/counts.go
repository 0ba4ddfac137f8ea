package cache

// Counts sorts proposals by the first tier that answered them.
type Counts struct {
	Proposed   int `json:"proposed"`
	Attempted  int `json:"attempted"`
	Active     int `json:"active"`
	Identical  int `json:"identical"`
	Equivalent int `json:"equivalent"`
	Inferred   int `json:"inferred"`
	Measured   int `json:"measured"`
	// Failed is a part of the others.
	Failed int `json:"failed"`
}

// Count adds one proposal.
func (c *Counts) Count(tier Tier, failed bool) {
	c.Proposed++
	if failed {
		c.Failed++
	}
	switch tier {
	case Attempted:
		c.Attempted++
	case Active:
		c.Active++
	case Identical:
		c.Identical++
	case Equivalent:
		c.Equivalent++
	case Inferred:
		c.Inferred++
	case Measured:
		c.Measured++
	}
}

// Add adds the counts of another run.
func (c *Counts) Add(other Counts) {
	c.Proposed += other.Proposed
	c.Attempted += other.Attempted
	c.Active += other.Active
	c.Identical += other.Identical
	c.Equivalent += other.Equivalent
	c.Inferred += other.Inferred
	c.Measured += other.Measured
	c.Failed += other.Failed
}
