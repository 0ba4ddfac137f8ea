package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
)

func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, err := root.Find([]string{"completion"})
	if err != nil {
		return
	}
	// Without this, cobra takes an unknown shell for a wish for help.
	completion.RunE = func(*cobra.Command, []string) error {
		return usage.Errorf("name a shell: bash, zsh, fish or powershell")
	}
}

// completeFlag tells the shell's completion the values of a flag, which may take several with commas.
func completeFlag(cmd *cobra.Command, flag string, values []string) {
	complete := func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var offers []string
		for _, value := range values {
			if strings.HasPrefix(earlier+value, typed) && !slices.Contains(strings.Split(earlier, ","), value) {
				offers = append(offers, earlier+value)
			}
		}
		// With no offer, the shell goes on to files, such as a plugin.
		return offers, cobra.ShellCompDirectiveDefault
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}
