// For a control whose click puts another in its place, which would then get the second half of a double click.

export const isRepeatedClick = (event: MouseEvent) => event.detail > 1;

export const onFirstClick = (act: () => void) => (event: MouseEvent) => isRepeatedClick(event) || act();
