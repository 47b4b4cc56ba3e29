// What a press of the pointer means. On macOS, Ctrl with the main button is a right click.

export const isMenuPress = ({ button, ctrlKey }: MouseEvent): boolean =>
  button === 2 || (button === 0 && ctrlKey && navigator.userAgent.includes('Macintosh'));

export const isMainPress = (event: MouseEvent): boolean => event.button === 0 && !isMenuPress(event);
