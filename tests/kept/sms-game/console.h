/* What start.s offers. */
#ifndef CONSOLE_H
#define CONSOLE_H

enum { PAD_LEFT = 4, PAD_RIGHT = 8, PAD_1 = 16, PAD_2 = 32 };

/* Returns at the next frame interrupt, which has then played the sound. */
void wait_frame(void);
unsigned char read_pad(void);
/* An address of the video chip's, with its two bits for what comes next; or a register and its value. */
void video_at(unsigned int address);
void video_put(unsigned char byte);

#endif
