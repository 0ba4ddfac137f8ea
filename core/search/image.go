package search

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// An ImageResult compares the image of the winners with the baseline's.
type ImageResult struct {
	Name           string
	Baseline, Best eval.Metrics
	// Hash is that of the winners' image.
	Hash space.Hash
	// Changes holds the functions whose sizes changed most, from the largest gain to the largest loss.
	Changes []FunctionChange
	// Unmet says that neither image meets what the objective requires.
	Unmet bool
	Notes []string
}

// An imageJudge accepts winners only if the whole image is no worse for them.
type imageJudge struct {
	imager eval.Imager
	scorer *eval.Scorer
	// best is the last image that was accepted.
	baseline, best *eval.Image
	// rejections has a sentence for each winner that was withdrawn.
	rejections []string
}

// newImageJudge builds and checks the baseline's image.
func newImageJudge(ctx context.Context, config Config) (*imageJudge, error) {
	imager, ok := config.Workers[0].(eval.Imager)
	if !ok {
		return nil, errors.New("the evaluator says that it has an image, but has no method Image")
	}
	baseline, err := imager.Image(ctx, nil)
	if failure, ok := errors.AsType[*eval.Failure](err); ok {
		return nil, baselineFailsCheck(failure)
	}
	if err != nil {
		return nil, err
	}
	scorer, err := eval.NewScorer(config.Objective, config.Description, &eval.Target{Baseline: baseline.Metrics})
	return &imageJudge{imager: imager, scorer: scorer, baseline: baseline, best: baseline}, err
}

// accept returns a failure unless the image of the choices is as good as the best so far.
func (j *imageJudge) accept(ctx context.Context, choices []eval.Choice) error {
	image, err := j.imager.Image(ctx, choices)
	if err != nil {
		return err
	}
	_, unmet := j.scorer.Cost(image.Metrics)
	_, bestUnmet := j.scorer.Cost(j.best.Metrics)
	if unmet != nil && bestUnmet == nil {
		return unmet
	}
	plain := j.scorer.WithoutRequire()
	cost, _ := plain.Cost(image.Metrics)
	bestCost, _ := plain.Cost(j.best.Metrics)
	firstToMeet := unmet == nil && bestUnmet != nil
	if cost > bestCost && !firstToMeet {
		message := fmt.Sprintf("the whole image is worse with it, at %v against %v", plain.Value(cost), plain.Value(bestCost))
		return &eval.Failure{Cause: eval.CauseObjective, Message: message}
	}
	j.best = image
	return nil
}

func (j *imageJudge) noteRejection(target string, failure *eval.Failure) {
	j.rejections = append(j.rejections, fmt.Sprintf("The winner of %s was dropped: %s.", target, failure.Message))
}

func (j *imageJudge) result() *ImageResult {
	_, unmet := j.scorer.Cost(j.best.Metrics)
	return &ImageResult{
		Name:     j.best.Name,
		Baseline: j.baseline.Metrics,
		Best:     j.best.Metrics,
		Hash:     j.best.Hash,
		Changes:  largestChanges(j.baseline.Functions, j.best.Functions),
		Unmet:    unmet != nil,
		Notes:    slices.Concat(j.rejections, j.best.Notes),
	}
}
